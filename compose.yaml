# Buzzsite on PostgreSQL and Redis. docs/deploying.md says how to use it.

x-buzzsite: &buzzsite
  build: .
  restart: unless-stopped
  env_file: .env # Any BUZZSITE_ setting, and the two secrets below.
  environment:
    BUZZSITE_MASTER_KEY: ${BUZZSITE_MASTER_KEY:?Set it in .env, and keep a copy elsewhere}
    BUZZSITE_DATABASE_URL: postgres://buzzsite:${POSTGRES_PASSWORD:?Set it in .env}@postgres/buzzsite
    BUZZSITE_BROKER_URL: redis://redis/0
  extra_hosts:
    - host.docker.internal:host-gateway # For a model server on the host.
  volumes:
    - data:/data # The embedding model, the cookie-signing key and beat's schedule.
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *buzzsite
    command: serve --only web --host 0.0.0.0 --workers 2
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      start_period: 90s

  worker:
    <<: *buzzsite
    command: serve --only worker

  beat:
    <<: *buzzsite
    command: serve --only beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: buzzsite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username buzzsite
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # Nothing in Redis needs to survive: the work to do is kept in the database.
    command: ["redis-server", "--save", ""]

volumes:
  data:
  postgres:
