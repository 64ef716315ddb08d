proxy-battle:
  image: node:26
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: [proxy/**/*]
  variables:
    GIT_DEPTH: "0"
  script:
    - apt-get update && apt-get install -y nginx
    - npm install --global --allow-git=root --allow-remote=root "$WSBATTLE_PACKAGE"
    - >-
      wsbattle battle proxy/proxy-change.yaml --config proxy/nginx.conf --against "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      -o battle.xml -o battle.html -o battle.json
  artifacts:
    when: always
    paths: [battle.html, battle.json]
    reports:
      junit: battle.xml
