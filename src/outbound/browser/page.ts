// Finding things on a page, and taking its picture.

import type { Locator, Page } from 'playwright-core';
import { within } from '../within.ts';
import type { Target } from './request.ts';

const PICTURE_MS = 10_000;

export function locate(page: Page, target: Target): Locator {
  if (typeof target === 'string') return page.locator(target);
  const { selector, role, label, text, frame } = target;
  const root = frame ? page.frameLocator(frame) : page;
  const exact = true;
  const ways = [
    selector !== undefined && root.locator(selector),
    role !== undefined && root.getByRole(role as Parameters<Page['getByRole']>[0]),
    label !== undefined && root.getByLabel(label, { exact }),
  ].filter((way) => way !== false);
  if (ways.length === 0) return root.getByText(String(text), { exact });
  const fitting = ways.reduce((all, way) => all.and(way));
  return text === undefined ? fitting : fitting.filter({ has: page.getByText(text, { exact }) });
}

export function shown(page: Page, target: Target): Locator {
  return locate(page, target).filter({ visible: true }).first();
}

/** Waits until it could be clicked. Unlike a trial click, this sends the page no press of a button. */
export async function ready(element: Locator): Promise<void> {
  await (await element.elementHandle())?.waitForElementState('enabled');
  await element.hover();
}

export function nameOf(target: Target): string {
  return typeof target === 'string' ? target : JSON.stringify(target);
}

/** Runs in the page. A field gives its value, and anything else its text. */
export function contentsOf(
  elements: { tagName: string; value?: string; innerText?: string; getAttribute(name: string): string | null }[],
  attribute?: string,
): (string | null)[] {
  return elements.map((element) => {
    if (attribute) return element.getAttribute(attribute);
    // biome-ignore lint/performance/useDomNodeTextContent: hidden text and scripts are not what a person would read.
    return (/^(INPUT|TEXTAREA|SELECT)$/.test(element.tagName) ? element.value : element.innerText?.trim()) ?? null;
  });
}

/** Password fields are painted over, and so is any other field or text that shows the password. */
export async function pictureOf(page: Page, password: string | undefined): Promise<Buffer> {
  const mask: Locator[] = [];
  for (const frame of page.frames()) {
    mask.push(frame.locator('input[type=password]'));
    if (!password) continue;
    const fields = frame.locator('input, textarea');
    const values = await within(PICTURE_MS, fields.evaluateAll(contentsOf, undefined));
    mask.push(
      frame.getByText(password),
      ...values.flatMap((value, at) => (value?.includes(password) ? fields.nth(at) : [])),
    );
  }
  return page.screenshot({ mask, maskColor: '#000', timeout: PICTURE_MS });
}
