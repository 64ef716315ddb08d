import { requirePackage } from '../base/require.js';

/**
 * The public parts of `ws` that its type package leaves out.
 * @typedef {{ fin: boolean, opcode: number, mask: boolean, readOnly: boolean, rsv1: boolean }} FrameOptions
 * @typedef {Record<string, number | boolean>} ExtensionParameters
 * @typedef {{ offer(): ExtensionParameters, accept(answers: unknown[]): ExtensionParameters, cleanup(): void }} Deflate
 * @type {{
 *   Sender: { frame(data: Buffer, options: FrameOptions): Buffer[] },
 *   Receiver: new (options: object) => import('node:stream').Writable,
 *   PerMessageDeflate: (new (options: object) => Deflate) & { extensionName: string },
 *   extension: { parse(header: string): Record<string, unknown[]>, format(extensions: Record<string, ExtensionParameters>): string },
 * }}
 */
const ws = requirePackage('ws');

export const { Sender, Receiver, PerMessageDeflate, extension } = ws;
