FROM python:3.11-slim-bookworm AS build
# Debian removes old versions from its archive, so pins would soon fail.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends build-essential libmariadb-dev pkg-config \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
RUN python -m venv /opt/threadsheet && /opt/threadsheet/bin/pip install --no-cache-dir ".[mysql,parquet]"

FROM python:3.11-slim-bookworm
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends libmariadb3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --user-group --home-dir /data threadsheet \
    && install -d -m 700 -o threadsheet -g threadsheet /data
COPY --from=build /opt/threadsheet /opt/threadsheet
ENV PATH=/opt/threadsheet/bin:$PATH DATA_DIR=/data
USER 1000:1000
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import sys, urllib3; sys.exit(urllib3.request('GET', 'http://127.0.0.1:8000/healthz').status != 200)"]
# tini reaps the processes of a killed cluster, and passes SIGTERM to the supervisor alone.
ENTRYPOINT ["tini", "--", "threadsheet"]
CMD ["start", "--host", "0.0.0.0"]
