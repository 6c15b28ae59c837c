# From the repository's root: docker build -f deploy/Dockerfile -t nixie .

FROM rust:1.96-trixie AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cargo build --locked --release -p nixie \
    && cp target/release/nixie /usr/local/bin/nixie

FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin nixie
COPY LICENSE style/inter.LICENSE /usr/share/doc/nixie/
COPY --from=build /usr/local/bin/nixie /usr/local/bin/nixie
# By number, so that Kubernetes can tell that it is not root.
USER 10001
ENV NIXIE_CONFIG=/etc/nixie/nixie.toml
EXPOSE 8080
ENTRYPOINT ["nixie"]
CMD ["serve"]
