# docker build -t spanwatch .
# docker build -t spanwatch-node-red --target node-red .

FROM node:24.16.0-bookworm-slim AS base
# Copied to /data, so that a new volume there belongs to the user.
WORKDIR /empty

FROM base AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build
RUN npx tsc -p deploy
RUN npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM base AS build-nodes
WORKDIR /src
COPY nodes .
RUN npm ci --ignore-scripts --no-audit --no-fund && npm pack
WORKDIR /app
RUN npm install --prefix /app --ignore-scripts --no-audit --no-fund node-red@4.1.18 /src/*.tgz

FROM base AS node-red
COPY --from=build-nodes /app/node_modules /app/node_modules
COPY --from=build /src/package.json /src/.cache/deploy /app/
COPY nodes/examples /app/nodes/examples
COPY --from=base --chown=1000:1000 /empty /data
USER 1000:1000
WORKDIR /data
EXPOSE 1880
ENTRYPOINT ["node", "/app/deploy/node-red.js"]
CMD ["--host", "0.0.0.0", "--port", "1880"]

FROM base AS spanwatch
WORKDIR /app
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
COPY package.json LICENSE ./
COPY models models
RUN chmod +x dist/src/cli/main.js && ln -s /app/dist/src/cli/main.js /usr/local/bin/spanwatch
COPY --from=base --chown=1000:1000 /empty /data
ENV NODE_ENV=production
USER 1000:1000
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["spanwatch"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080", "--data-dir", "/data"]
