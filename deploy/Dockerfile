# From the repository's root: docker build -f deploy/Dockerfile --build-arg VERSION=v0.1.0 -t wickgate .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
ENV CGO_ENABLED=0 GOWORK=off
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH VERSION
RUN GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w -X github.com/wickgate/wickgate/internal/version.stamped=$VERSION" -o /out/wickgate ./cmd/wickgate

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/wickgate /usr/local/bin/wickgate
USER 65532:65532
ENV WICKGATE_LISTEN=:8700 WICKGATE_GRPC_LISTEN=:8710 WICKGATE_METRICS_LISTEN=:8720 WICKGATE_LOG_FORMAT=json
EXPOSE 8700 8710 8720
HEALTHCHECK --interval=5s --timeout=5s --start-period=2m CMD ["wickgate", "ready"]
ENTRYPOINT ["wickgate"]
