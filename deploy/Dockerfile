# Build from the top of the checkout: docker build -f deploy/Dockerfile -t aerie .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X aerie/internal/platform/build.release=$VERSION" -o /aerie ./cmd/aerie

# This base has pg_dump and psql in the version of the Compose file's server, and the server
# itself for a private database.
FROM postgres:17-bookworm
# The ids that own the governed folders. Git and Postgres need an account for them.
ARG UID=1000
ARG GID=1000
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --non-unique --gid "$GID" aerie \
    && useradd --no-log-init --non-unique --uid "$UID" --gid "$GID" --create-home aerie \
    && install -d -m 0700 -o aerie -g aerie /home/aerie/.aerie
COPY --from=build /aerie /usr/local/bin/aerie
USER aerie
WORKDIR /home/aerie
ENV HOME=/home/aerie AERIE_LISTEN=0.0.0.0:7421
VOLUME /home/aerie
EXPOSE 7421
HEALTHCHECK --start-period=2m CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7421/healthz"]
STOPSIGNAL SIGTERM
# tini reaps what a hook or a coding agent leaves behind.
ENTRYPOINT ["tini", "--", "aerie"]
CMD ["serve"]
