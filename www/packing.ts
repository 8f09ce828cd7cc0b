// The module is stored in the page as 13 bits to each pair of 91 printable characters. Base64 would take 8% more,
// which is the difference between fitting the page's size budget and not. `scripts/build.js` is the encoder.

/** From "#" to "}", with "~" standing in for "<", which could end the element. */
function digit(code: number): number {
  return (code === 126 ? 60 : code) - 35;
}

export function unpack(text: string, length: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  for (let index = 0, written = 0, bits = 0, count = 0; index < text.length; index += 2) {
    bits |= (digit(text.charCodeAt(index)) + 91 * digit(text.charCodeAt(index + 1))) << count;
    for (count += 13; count >= 8; count -= 8, bits >>>= 8) bytes[written++] = bits;
  }
  return bytes;
}
