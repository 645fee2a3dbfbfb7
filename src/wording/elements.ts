// How material is set apart in a prompt.

export function element(name: string, attributes: Record<string, string>, content: string): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}=${inert(JSON.stringify(value))}`);
  return `<${name}${written.join('')}>\n${content}\n</${name}>`;
}

/** Whatever a text or a name holds, it cannot close its element or open another. */
export function inert(text: string): string {
  return text.replaceAll('<', '&lt;');
}
