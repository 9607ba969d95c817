FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /app

COPY requirements.txt ./
RUN pip install -r requirements.txt

COPY pyproject.toml README.md _wsgi.py gunicorn.conf.py model.py ./
COPY backend backend
RUN pip install --no-deps .

RUN useradd --uid 10001 --create-home consensus && install -d -o consensus /data
USER 10001
VOLUME /data

# Listening beyond loopback needs BASIC_AUTH_USER and BASIC_AUTH_PASS; without them `serve` says so and ends.
ENV MODEL_DIR=/data PORT=9090 CONSENSUS_HOST=0.0.0.0
EXPOSE 9090
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/health'); sys.exit(c.getresponse().status != 200)"]
CMD ["ls-consensus", "serve"]
