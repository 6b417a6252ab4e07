# From the root of the repository: docker build -f deploy/Dockerfile -t boresight .
FROM rust:1.94-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p boresight

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o 10001 -g 10001 /data
COPY --from=build /source/target/release/boresight /usr/local/bin/
USER 10001:10001
# Replays, the self-signed certificate, the admin token and the bans go here.
ENV BORESIGHT_DATA_DIR=/data
ENV BORESIGHT_CACHE_DIR=/data/cache
WORKDIR /data
VOLUME /data
EXPOSE 27500/udp
# For a config that names no address.
ENV BORESIGHT_DEFAULT_LISTEN=0.0.0.0:27500
ENTRYPOINT ["boresight"]
CMD ["serve"]
