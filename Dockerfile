FROM python:3.12-slim

COPY pyproject.toml README.md /source/
COPY pipeline /source/pipeline
COPY sql /source/sql
COPY config /source/config
RUN pip install --no-cache-dir /source && rm -r /source && useradd --create-home worker

USER worker
WORKDIR /home/worker
# Compiled code and dictionaries are cached here on first use.
RUN mkdir .cache
ENTRYPOINT ["gather-dedup"]
CMD ["daemon"]
