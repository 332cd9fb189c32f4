ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
# A compiler cache from another build serves only if the folder and the locale are the same.
ARG SOURCE=/src
ENV LANG=C.UTF-8
WORKDIR ${SOURCE}
COPY . .
RUN scripts/package deb && mv build/dist /dist

FROM ${BASE}
COPY --from=build /dist/sinew_*.deb /dist/
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive \
       apt-get install -y -qq --no-install-recommends /dist/sinew_*.deb >/dev/null \
    && apt-get clean && rm -rf /dist /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --shell /usr/sbin/nologin sinew
USER 10001:10001
EXPOSE 7469
HEALTHCHECK --timeout=8s CMD ["sinew", "ping", "--server", "unix:/tmp/sinewd.sock"]
CMD ["sinewd", "--listen=0.0.0.0:7469", "--listen=unix:/tmp/sinewd.sock", \
     "--tls-ca=/etc/sinew/tls/ca.crt", "--tls-cert=/etc/sinew/tls/tls.crt", \
     "--tls-key=/etc/sinew/tls/tls.key"]
