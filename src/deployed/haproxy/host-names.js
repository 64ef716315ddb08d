import { isHostName } from '../statement.js';

/** Set aside for documentation, so no load comes from it. */
const NOBODY = '192.0.2.1';

/**
 * HAProxy looks up a name in a test of `src` or `dst` as it starts. The load comes from no such host, so an address
 * that is nobody's gives the same answer.
 * @param {string[]} words
 */
export function withoutHostNames(words) {
  let isAddressTest = false;
  return words.map((word, i) => {
    const startsTest = (words[0] === 'acl' && i === 2) || ['{', '!{'].includes(words[i - 1]);
    if (startsTest || word === '}') {
      isAddressTest = word === 'src' || word === 'dst';
      return word;
    }
    const [host] = word.split('/');
    const isName = isHostName(host) && /[a-z]/i.test(host) && host !== 'localhost';
    return isAddressTest && isName && !['-f', '-m'].includes(words[i - 1]) ? NOBODY : word;
  });
}
