# Build it in the unpacked archive: docker build -t strum .
FROM eclipse-temurin:25-jre

COPY strum strum.jar /opt/strum/
COPY lib /opt/strum/lib
COPY training /opt/strum/training
RUN chmod 755 /opt/strum/strum \
  && ln -s /opt/strum/strum /usr/local/bin/strum \
  && install -d -o 7400 -g 7400 -m 700 /data /var/cache/strum

USER 7400:7400
ENV XDG_CACHE_HOME=/var/cache
# The first run records the classes that make later starts quick.
RUN strum --version

# STRUM_NODE_ADVERTISE must say how others reach this container.
ENV STRUM_NODE_DATA=/data STRUM_NODE_BIND=0.0.0.0
VOLUME /data
EXPOSE 7400 1883
ENTRYPOINT ["strum"]
CMD ["node"]
