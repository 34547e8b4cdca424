# Build from the repository's top directory: docker build -f containers/Dockerfile .
# `./run image` skips the compiler by passing its own binaries as --build-context programs=DIRECTORY.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS compiler
# With it, the script installs a compiler that is newer than Debian's.
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
COPY . /source
RUN bash /source/scripts/install_programs.sh /installed

FROM scratch AS programs
COPY --from=compiler /installed/ /

# Debian's beagle depends on a desktop Java of over 400 MB. It needs only Java's base module.
FROM ${BASE_IMAGE} AS beagle
WORKDIR /downloads
RUN mkdir -p /usr/share/man/man1 \
    && apt-get update \
    && apt-get install -y --no-install-recommends default-jdk-headless \
    && jlink --add-modules java.base --no-header-files --no-man-pages --output /beagle/opt/java \
    && /beagle/opt/java/bin/java -Xshare:dump \
    && apt-get download beagle \
    && dpkg-deb --extract beagle_*.deb /beagle \
    && dpkg-deb --show beagle_*.deb >/versions.tsv \
    && dpkg-query --show 'openjdk-*-jdk-headless' | awk 'NF == 2' >>/versions.tsv

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title="imputiq" \
      org.opencontainers.image.description="Genotype imputation accuracy and local ancestry"
COPY --from=beagle /beagle/ /
COPY --from=beagle /versions.tsv /usr/share/imputiq/versions.tsv
# Nextflow needs ps, from procps, to measure a task.
RUN apt-get update \
    && apt-get install -y --no-install-recommends bcftools minimac4 plink2 procps tabix \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && ln -s /opt/java/bin/java /usr/bin/java \
    && dpkg-query --show bcftools minimac4 plink2 tabix >>/usr/share/imputiq/versions.tsv
COPY --from=programs / /usr/local/
RUN printf 'imputiq\t%s\n' "$(imputiq-score --version | awk '{print $NF}')" \
    >>/usr/share/imputiq/versions.tsv
ENV LC_ALL=C.UTF-8
CMD ["/bin/bash"]
