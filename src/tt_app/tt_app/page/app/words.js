// Times, sizes and sessions in words.
export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => `${number}`.padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

const DAYS = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });

/** On the clock of the place where it was filmed. */
export function day(started) {
  const date = new Date(started?.slice(0, 16) || NaN);
  return Number.isNaN(+date) ? "No date" : DAYS.format(date);
}

export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
