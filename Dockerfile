FROM node:26-slim
WORKDIR /opt/wsbattle
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts && npm cache clean --force
COPY bin bin
COPY configs configs
COPY scenarios scenarios
COPY src src
RUN ln -s /opt/wsbattle/bin/wsbattle.js /usr/local/bin/wsbattle
USER 1000:1000
ENTRYPOINT ["wsbattle"]
