export default async function (user) {
  const { session } = user.data;
  const { result } = await user.request({ method: 'read', params: { session } }, { name: 'read' });
  if (result.ok) await user.request({ method: 'write', params: { session } }, { name: 'write' });
  await user.think(100, 300);
}
