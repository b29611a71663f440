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
 * Whether it was written. Null removes the item.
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
 * A few settings under the key `format`. Those of a later version are left as they are.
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
  const get = () => ({ ...defaults, ...(stored().version === version && stored()), ...unsaved });

  /** @param {Partial<T>} changes */
  function set(changes) {
    const all = { format, version, ...get(), ...changes };
    unsaved = !(stored().version > version) && writeItem(format, JSON.stringify(all)) ? {} : all;
  }

  return { get, set };
}
