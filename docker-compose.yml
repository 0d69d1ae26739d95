x-crowdprior: &crowdprior
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *crowdprior
    # Set tokens before you publish the port on any other address. See docs/operations.md.
    command: [crowdprior, api, --host, 0.0.0.0, --published-on-loopback]
    ports:
      - 127.0.0.1:8000:8000
    environment:
      CROWDPRIOR_REDIS_URL: redis://redis:6379
      CROWDPRIOR_READ_TOKENS: ${CROWDPRIOR_READ_TOKENS:-}
      CROWDPRIOR_WRITE_TOKENS: ${CROWDPRIOR_WRITE_TOKENS:-}
    networks: [default, store]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *crowdprior
    command: [crowdprior, worker]
    environment:
      CROWDPRIOR_REDIS_URL: redis://redis:6379
    networks: [store]
    healthcheck:
      test: [CMD, crowdprior, worker, --check]
      interval: 30s
      start_period: 30s

  redis:
    image: redis:8
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory, "${CROWDPRIOR_REDIS_MEMORY:-4gb}", --maxmemory-policy, noeviction]
    restart: unless-stopped
    volumes:
      - data:/data
    networks: [store]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s

networks:
  store:
    internal: true

volumes:
  data:
