# The service's config under Compose. docs/configuration.md lists the keys.
kafka:
  # One process does all the work, and needs few.
  partitions: 3
structures: {}
