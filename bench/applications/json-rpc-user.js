export default async function (user) {
  const { data } = user;
  data.pass = (data.pass ?? 0) + 1;
  const params = { text: `hello from ${data.id}`, pass: String(data.pass) };
  await user.request({ method: 'ask', params }, { name: 'ask' });
}
