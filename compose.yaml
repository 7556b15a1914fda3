# TOPIC=speech CONTACT=you@example.org docker compose up --build
# Redis and Elasticsearch have no passwords here, so their ports stay on loopback.
name: focuscrawl

services:
  redis:
    image: redis:7.4
    command: ["redis-server", "--appendonly", "yes", "--maxmemory-policy", "noeviction"]
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s
      retries: 30

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:9.1.0
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports: ["127.0.0.1:9200:9200"]
    volumes: ["elasticsearch:/usr/share/elasticsearch/data"]

  kibana:
    image: docker.elastic.co/kibana/kibana:9.1.0
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
    ports: ["127.0.0.1:5601:5601"]
    depends_on: [elasticsearch]

  worker:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    command: ["crawl", "${TOPIC:-speech}", "--max-pages", "${MAX_PAGES:-1000}"]
    environment:
      FOCUS_REDIS_URL: redis://redis:6379/0
      FOCUS_ELASTICSEARCH_URL: http://elasticsearch:9200
      FOCUS_CONTACT: ${CONTACT:-}
    volumes: ["crawls:/data"] # each worker takes the first free folder in it
    stop_grace_period: 90s
    deploy:
      replicas: ${WORKERS:-3}
    depends_on:
      redis:
        condition: service_healthy
      elasticsearch:
        condition: service_started

volumes:
  redis:
  elasticsearch:
  crawls:
