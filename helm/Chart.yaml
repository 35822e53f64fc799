apiVersion: v2
name: spanwatch
description: Real-time crack, deflection and fatigue monitoring for bridges and cranes
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
