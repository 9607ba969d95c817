# Label Studio and the backend side by side. docs/deployment.md has the first steps.
# The four required values come from a file named .env beside this one.
services:
  label-studio:
    image: heartexlabs/label-studio:1.23.2
    restart: unless-stopped
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      # On the first start these create the admin, with the token that the backend uses.
      LABEL_STUDIO_USERNAME: ${LABEL_STUDIO_USERNAME:?set it in .env}
      LABEL_STUDIO_PASSWORD: ${LABEL_STUDIO_PASSWORD:?set it in .env}
      LABEL_STUDIO_USER_TOKEN: ${LABEL_STUDIO_API_KEY:?set it in .env}
      LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN: "true"
      # Without both, Label Studio refuses a backend on a Docker network. The second also
      # stops it from refusing private addresses in imports by URL.
      ML_BLOCK_LOCAL_IP: "false"
      SSRF_PROTECTION_ENABLED: "false"
      COLLECT_ANALYTICS: "false"
      LATEST_VERSION_CHECK: "false"
      SENTRY_DSN: ""
      FRONTEND_SENTRY_DSN: ""
    volumes:
      - label-studio:/label-studio/data

  consensus:
    build: .
    restart: unless-stopped
    stop_grace_period: 20s
    depends_on:
      - label-studio
    networks:
      default:
        # Label Studio refuses a webhook to a host name without a dot.
        aliases: [consensus.internal]
    ports:
      - "127.0.0.1:9090:9090"
    environment:
      LABEL_STUDIO_URL: http://label-studio:8080
      LABEL_STUDIO_PUBLIC_URL: http://localhost:8080
      CONSENSUS_BACKEND_URL: http://consensus.internal:9090
      LABEL_STUDIO_API_KEY: ${LABEL_STUDIO_API_KEY:?set it in .env}
      BASIC_AUTH_USER: ${BASIC_AUTH_USER:-consensus}
      BASIC_AUTH_PASS: ${BASIC_AUTH_PASS:?set it in .env}
    volumes:
      - consensus:/data

volumes:
  label-studio:
  consensus:
