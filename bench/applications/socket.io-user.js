export default async function (user) {
  const { data } = user;
  data.pass = (data.pass ?? 0) + 1;
  await user.request(['ask', { text: `hello from ${data.id}`, pass: String(data.pass) }], { name: 'ask' });
}
