// What the browser keeps between visits, for all its tabs: a course of one's own, and work done.

const COURSE = "lrcore-course"; // the course's file, as it is
const REST = "lrcore-stored"; // JSON

// An embedded page may be denied storage, and then has nothing.
export function recall() {
  try {
    const course = localStorage.getItem(COURSE);
    return { ...JSON.parse(localStorage.getItem(REST)), ...(course ? { course } : {}) };
  } catch {
    return {};
  }
}

// Whether it could be kept.
export function keep({ course = "", ...rest }) {
  try {
    localStorage.setItem(COURSE, course);
    localStorage.setItem(REST, JSON.stringify(rest));
    return true;
  } catch {
    return false;
  }
}
