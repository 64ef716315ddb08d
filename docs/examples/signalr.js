// SignalR's JSON hub protocol. A payload reads { target, arguments }.
const END = '\x1e';

export default class SignalR {
  constructor(link) {
    this.link = link;
  }

  open() {
    this.write({ protocol: 'json', version: 1 });
    this.link.heartbeat(15_000, `{"type":6}${END}`);
  }

  request(payload, id) {
    this.write({ type: 1, invocationId: String(id), ...payload });
  }

  send(payload) {
    this.write({ type: 1, ...payload });
  }

  write(record) {
    this.link.write(JSON.stringify(record) + END);
  }

  receive(text) {
    for (const part of text.split(END).slice(0, -1)) {
      const record = JSON.parse(part);
      if (record.type === 1) this.link.push(record, part);
      else if (record.type === 3) this.link[record.error ? 'error' : 'reply'](Number(record.invocationId), record);
      else if (record.type === 7 || record.error) this.link.fail(record);
      else if (record.type === undefined) this.link.opened();
    }
  }
}
