# Nixie and its Postgres on one host. docs/install.md has the steps.
name: nixie

services:
  nixie:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      DATABASE_URL: postgres://nixie:${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}@postgres/nixie
      NIXIE_SECRET_KEY: ${NIXIE_SECRET_KEY:?make one with openssl rand -base64 32, and keep it}
      AWS_REGION: ${AWS_REGION:?name the region of your queues}
      # These are passed on only if they are set.
      NIXIE_OLD_SECRET_KEYS:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
    volumes:
      - type: bind
        source: ./nixie.toml
        target: /etc/nixie/nixie.toml
        read_only: true
        bind:
          create_host_path: false
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped
    # Workers finish the work in hand, and a Lambda invocation can take 30 minutes.
    stop_grace_period: 31m
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: nixie
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 24}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the image's first-run server answers on the socket and then restarts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=nixie]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    # Parallel queries outgrow the default of 64 MB.
    shm_size: 256mb

volumes:
  postgres:
