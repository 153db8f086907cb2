# MySQL, and gather-dedup serving it. Both are published on loopback only. docs/production.md has the steps.
services:
  mysql:
    image: mysql:8.4
    environment:
      MYSQL_DATABASE: gather
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
      MYSQL_ROOT_HOST: localhost
      GATHER_DEDUP_PASSWORD: ${GATHER_DEDUP_PASSWORD:?Copy config/example.env to .env, and choose a password in it}
    ports:
      - 127.0.0.1:3306:3306
    volumes:
      - data:/var/lib/mysql
      - ./config/mysql-account.sh:/docker-entrypoint-initdb.d/account.sh:ro
      - ./sql/example_source.sql:/docker-entrypoint-initdb.d/articles.sql:ro
    healthcheck:
      # Over TCP, which the server that runs during set-up does not answer.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 5s
      start_period: 2m
    restart: unless-stopped

  worker:
    build: .
    command: [serve, --host, 0.0.0.0]  # The container's own loopback cannot be published.
    environment:
      GATHER_DEDUP_DB: mysql://gather@mysql:3306/gather
      GATHER_DEDUP_PASSWORD: ${GATHER_DEDUP_PASSWORD}
      GATHER_DEDUP_TOKEN: ${GATHER_DEDUP_TOKEN:?Choose a long random token, and put it in .env}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - cache:/home/worker/.cache
    depends_on:
      mysql:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/healthz')"]
      interval: 30s
      start_period: 2m
    restart: unless-stopped

volumes:
  data:
  cache:
