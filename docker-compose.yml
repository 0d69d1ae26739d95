x-crowdprior: &crowdprior
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy

# A quarter of the 4 GB that Docker gets on an 8 GB Mac, which leaves room for a rewrite of the log and for a fit.
x-redis-memory: &redis-memory ${CROWDPRIOR_REDIS_MEMORY:-1gb}

services:
  api:
    <<: *crowdprior
    # Set tokens before you publish the port on any other address. See docs/operations.md.
    command: [crowdprior, api, --host, 0.0.0.0, --published-on-loopback, --redis-memory, *redis-memory]
    # It holds the API's own token, and is on the same disk as Redis's volume, whose room the API watches.
    volumes:
      - api:/home/crowdprior/.local/share/crowdprior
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
    image: redis:8.8
    # A rewrite that was cut short leaves a copy of the data, which no later deletion would reach.
    entrypoint: [sh, -c, 'rm -f /data/temp-*; exec docker-entrypoint.sh "$$@"', sh]
    command:
      - redis-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory
      - *redis-memory
      - --maxmemory-policy
      - noeviction
      # A power cut can leave zeros at the end of the log. Redis cuts them, and logs that it did.
      - --aof-load-corrupt-tail-max-size
      - "1048576"
      # After a backup Redis would keep the latest writes in memory for an hour, deleted or not.
      - --repl-backlog-ttl
      - "1"
    restart: unless-stopped
    volumes:
      - data:/data
    networks: [store]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      # The ping fails for as long as Redis loads its data.
      start_period: 30m

networks:
  store:
    internal: true

volumes:
  api:
  data:
