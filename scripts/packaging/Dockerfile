# An image with the wheel of scripts/wheel. In the checkout:
#   docker build -f scripts/packaging/Dockerfile -t chaosweep dist
#   docker run --rm -u "$(id -u)" -v "$PWD:/job" chaosweep run job.toml --plot
FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && rm -rf /var/lib/apt/lists/*
COPY chaosweep-*.whl /opt/wheel/
RUN python3 -m venv /opt/chaosweep \
    && /opt/chaosweep/bin/pip install --no-cache-dir "$(echo /opt/wheel/*"$(uname -m)".whl)[compiler]"
ENV PATH=/opt/chaosweep/bin:$PATH XDG_CACHE_HOME=/job/.cache MPLCONFIGDIR=/job/.cache/matplotlib
WORKDIR /job
ENTRYPOINT ["chaosweep"]
