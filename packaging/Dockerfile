# Build it in the unpacked tarball: docker build -t rostrum -f deploy/Dockerfile .
# This image is untested: the project's CI has no Docker engine.
FROM eclipse-temurin:25-jdk

COPY rostrum-server.jar /opt/rostrum/
COPY lib /opt/rostrum/lib
COPY bin /opt/rostrum/bin
RUN useradd --system --uid 7420 rostrum && install -d -o rostrum -m 700 /var/lib/rostrum

# Bound like this, a node refuses to start without ROSTRUM_TOKENS or ROSTRUM_TOKENS_FILE, and without
# either ROSTRUM_TLS_CERT and ROSTRUM_TLS_KEY or ROSTRUM_ALLOW_PLAINTEXT=true.
ENV PATH=/opt/rostrum/bin:$PATH ROSTRUM_BIND=0.0.0.0 ROSTRUM_DATA=/var/lib/rostrum/data
USER 7420
VOLUME /var/lib/rostrum
EXPOSE 7420 7421 7422
ENTRYPOINT ["rostrum"]
CMD ["serve"]
