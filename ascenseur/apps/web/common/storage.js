// The browser's storage, which may be full, switched off, or written by a later release.

/** @param {string} key */
export function readItem(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/**
 * Stores a text, or removes the item if `text` is null. Gives whether the browser allowed it.
 * @param {string} key
 * @param {string | null} text
 */
export function writeItem(key, text) {
  try {
    if (text === null) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

export function storedKeys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

/**
 * Gives `get` and `set` for a few settings that are stored under the key `format`. Settings that
 * cannot be stored, or would replace those of a later version, last until the page is closed.
 * @template T
 * @param {string} format
 * @param {T} defaults
 */
export function remembered(format, defaults) {
  const version = 1;
  let unsaved = {};

  function stored() {
    try {
      return JSON.parse(readItem(format) ?? "") ?? {};
    } catch {
      return {};
    }
  }

  /** @returns {T} */
  function get() {
    const saved = stored();
    return { ...defaults, ...(saved.version === version ? saved : {}), ...unsaved };
  }

  /** @param {Partial<T>} changes */
  function set(changes) {
    const all = { format, version, ...get(), ...changes };
    const isFromLaterVersion = stored().version > version;
    const isSaved = !isFromLaterVersion && writeItem(format, JSON.stringify(all));
    unsaved = isSaved ? {} : all;
  }

  return { get, set };
}
