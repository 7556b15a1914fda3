FROM python:3.12-slim
COPY pyproject.toml setup.py README.md LICENSE /source/
COPY focuscrawl /source/focuscrawl
COPY models /source/models
RUN pip install --no-cache-dir /source && useradd crawler && install -d -o crawler /data
USER crawler
WORKDIR /data
ENTRYPOINT ["focuscrawl"]
