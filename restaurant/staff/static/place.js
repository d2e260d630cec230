// Where the page is, as its address says: a section, and then such things as a day or a call. A reload keeps it.

export function place() {
  const [name, ...details] = location.hash.slice(1).split("/");
  return { name, details };
}

export const detailOf = (section, at = 0) => (place().name === section && place().details[at]) || null;
