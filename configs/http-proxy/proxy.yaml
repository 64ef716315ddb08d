command: [node, "{{home}}/proxy.js", "{{config}}"]
template: http-proxy.json.mustache
version: ["{{home}}/proxy.js", --version]
