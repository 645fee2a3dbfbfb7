import type { DefaultTreeAdapterTypes } from 'parse5';

export type Element = DefaultTreeAdapterTypes.Element;

const NEVER_SHOWN = new Set(
  'head title script style template noscript noembed noframes iframe object canvas audio video svg datalist select rp del'.split(
    ' ',
  ),
);
const HIDING =
  /(?:^|;)(?:display:none|visibility:(?:hidden|collapse)|content-visibility:hidden|mso-hide:all|opacity:0(?:\.0+)?%?)(?:!important)?(?:;|$)/;

export function attribute(element: Element, name: string): string | undefined {
  return element.attrs.find((each) => each.name === name)?.value;
}

/** Whether a browser would hide an element. Of the page's style sheets, only rules for one class or ID are followed. */
export function hiddenBy(styleSheets: string): (element: Element) => boolean {
  const selectors = hidingSelectors(styleSheets);
  return (element) => {
    const { tagName } = element;
    if (NEVER_SHOWN.has(tagName) || attribute(element, 'hidden') !== undefined) return true;
    if (tagName === 'dialog' && attribute(element, 'open') === undefined) return true;
    const classes = attribute(element, 'class')?.split(/\s+/) ?? [];
    const names = [`#${attribute(element, 'id') ?? ''}`, ...classes.map((name) => `.${name}`)];
    return (
      hides(attribute(element, 'style') ?? '') ||
      names.some((name) => selectors.has(name) || selectors.has(tagName + name))
    );
  };
}

function hidingSelectors(styleSheets: string): Set<string> {
  const selectors = new Set<string>();
  /** The selector or at-rule of each block that is open. */
  const open: string[] = [];
  for (const [, text = '', brace] of uncommented(styleSheets).matchAll(/([^{}]*)([{}]|$)/g)) {
    if (brace === '{') {
      open.push(
        text
          .slice(text.lastIndexOf(';') + 1)
          .replaceAll('<!--', '')
          .trim(),
      );
      continue;
    }
    const list = open.pop() ?? '';
    // What is hidden only in print, or only on a narrow screen, has readers.
    const isAlways = open.length < 3 && open.every((rule) => /^@media (?:only )?(?:screen|all)$/i.test(rule));
    if (isAlways && hides(text)) for (const selector of list.split(',')) selectors.add(selector.trim());
  }
  return selectors;
}

function hides(declarations: string): boolean {
  return HIDING.test(uncommented(declarations).replace(/\s+/g, '').toLowerCase());
}

function uncommented(css: string): string {
  return css.replace(/\/\*[^]*?(?:\*\/|$)/g, '');
}
