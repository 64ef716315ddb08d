protocol: json-rpc
users:
  - module: json-rpc-user.js
