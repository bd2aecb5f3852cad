# docs/running/container.md explains it.
name: threadsheet

x-threadsheet: &threadsheet
  build: .
  env_file:
    - path: .env
      required: false
  environment:
    DATA_DIR: /data
    DATABASE_URL: mysql://threadsheet:${DATABASE_PASSWORD:?put one of letters and digits in .env}@database/threadsheet
    REDIS_URL: redis://cache:6379/0
  extra_hosts:
    - host.docker.internal:host-gateway
  volumes:
    - data:/data
  depends_on:
    migrate:
      condition: service_completed_successfully
  restart: unless-stopped
  stop_grace_period: 30s

services:
  database:
    image: mariadb:10.11
    command: [--character-set-server=utf8mb4, --innodb-buffer-pool-size=256M]
    environment:
      MARIADB_DATABASE: threadsheet
      MARIADB_USER: threadsheet
      MARIADB_PASSWORD: ${DATABASE_PASSWORD}
      MARIADB_RANDOM_ROOT_PASSWORD: "1"
    volumes:
      - database:/var/lib/mysql
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  cache:
    image: redis:7-alpine
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  migrate:
    <<: *threadsheet
    command: [migrate]
    depends_on:
      database:
        condition: service_healthy
      cache:
        condition: service_healthy
    healthcheck:
      disable: true
    restart: "no"

  web:
    <<: *threadsheet
    command: [start, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *threadsheet
    command: [worker, --wait-for-key]
    # It has no port. It replaces a hung cluster itself, and the web's check covers its ticks.
    healthcheck:
      disable: true

volumes:
  data:
  database:
