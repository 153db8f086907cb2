# MySQL and the daemon. Choose a password, then: GATHER_DEDUP_PASSWORD=... docker compose up --build --detach
services:
  mysql:
    image: mysql:8.4
    environment:
      MYSQL_DATABASE: gather
      MYSQL_USER: gather
      MYSQL_PASSWORD: ${GATHER_DEDUP_PASSWORD:?Choose a password, and put it in GATHER_DEDUP_PASSWORD}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    ports:
      - 127.0.0.1:3306:3306
    volumes:
      - data:/var/lib/mysql
      - ./sql/example_source.sql:/docker-entrypoint-initdb.d/articles.sql:ro
    healthcheck:
      # Over TCP, which the server that runs during set-up does not answer.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m
    restart: unless-stopped

  worker:
    build: .
    environment:
      GATHER_DEDUP_DB: mysql://gather@mysql:3306/gather
      GATHER_DEDUP_PASSWORD: ${GATHER_DEDUP_PASSWORD}
    volumes:
      - cache:/home/worker/.cache
    depends_on:
      mysql:
        condition: service_healthy
    healthcheck:
      test: [CMD, gather-dedup, status]
      interval: 30s
      start_period: 2m
    stop_grace_period: 1m
    restart: unless-stopped

volumes:
  data:
  cache:
