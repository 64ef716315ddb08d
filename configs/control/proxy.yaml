# No command: the load goes straight to the backend, which then ends TLS itself.
tls: also
