protocol: socket.io
users:
  - module: socket.io-user.js
