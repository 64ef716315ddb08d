/**
 * What the terminal, Markdown and HTML reports are made of. Every text is plain, and each format escapes it.
 * @typedef {'good' | 'bad' | 'warning' | 'note'} Tone
 * @typedef {{ text: string, label?: string, tone?: Tone }} Line
 * @typedef {{ title?: string } & ({ lines: Line[] } | Table)} Block
 */

/**
 * @typedef {object} Table
 * @property {string[]} head
 * @property {string[][]} rows
 * @property {number} keyColumns So many say what a row is about.
 * @property {boolean} [hasProse] The last column is text to wrap.
 * @property {boolean[][]} [strong] The entries to stress, by row and column.
 * @property {string} [legend]
 */

/**
 * @typedef {object} Document
 * @property {string} title
 * @property {Line} outcome
 * @property {{ sentences: Block, scorecard: Block }} [answer] Each format puts it where the eye lands first.
 * @property {Block[]} conclusions
 * @property {Block[]} tables
 * @property {Block[]} setUp
 */

export const STATUS_TONES = /** @type {const} */ ({ held: 'good', failed: 'bad', unmeasured: 'warning' });

/** @param {Block} block */
export const hasContent = (block) => ('lines' in block ? block.lines : block.rows).length > 0;
