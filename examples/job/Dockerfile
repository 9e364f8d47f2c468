# An image for job.yaml. Build it where the static Linux program is:
#
#   docker build --file examples/job/Dockerfile --tag registry.example.com/plimsoll:1 bin
FROM scratch
COPY plimsoll /plimsoll
ENTRYPOINT ["/plimsoll"]
