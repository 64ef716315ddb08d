command: [node, "{{home}}/proxy.js", "{{config}}"]
template: http-proxy.json.mustache
# It reads its config only as it starts.
reload: restart
version: ["{{home}}/proxy.js", --version]
