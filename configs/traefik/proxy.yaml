command:
  - traefik
  - --global.checkNewVersion=false
  - --global.sendAnonymousUsage=false
  - --log.level=ERROR
  - --entryPoints.clients.address={{listen}}
  - --entryPoints.clients.reusePort=true
  - --entryPoints.clients.transport.respondingTimeouts.readTimeout=0
  - --entryPoints.clients.transport.lifeCycle.graceTimeOut=1ms
  - --serversTransport.maxIdleConnsPerHost={{connections}}
  - --providers.file.filename={{config}}
  - --providers.file.watch=false
template: routes.yaml
version: [version]
install: { brew: traefik, other: "micromamba install -c conda-forge traefik" }
scale: threads
env:
  GOMAXPROCS: "{{workers}}"
  HOME: "{{folder}}"
  XDG_CONFIG_HOME: "{{folder}}"
