# docker build --build-arg REPOSITORY=URL-OF-DOCMUSTER --tag docmuster .
FROM rust:1.95-bookworm AS build
ARG REPOSITORY
RUN cargo install --locked --root /usr/local --git "$REPOSITORY" docmuster

# Add whatever your command bots need.
FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /usr/local/bin/docmuster /usr/local/bin/
