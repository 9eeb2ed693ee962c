# The context is a folder with the two static programs: see README.md.
FROM scratch
COPY righting pack /
USER 65532:65532
ENTRYPOINT ["/righting"]
