// Everything that can go wrong, in a caller's words.

const NOTICES = {
  microphone_denied: ["We can’t use your microphone", "Allow it in your browser’s settings for this site and try again, or type instead."],
  microphone_missing: ["We can’t find a microphone", "Connect one and try again, or type instead."],
  microphone_failed: ["Your microphone didn’t start", "Another app may be using it. Close that and try again, or type instead."],
  microphone_lost: ["Your microphone was disconnected", "You can go on by typing, or hang up and call again."],
  insecure: ["This page isn’t on a secure connection", "Browsers only share a microphone over HTTPS. You can type instead."],
  unreachable: ["We couldn’t connect", "Check your connection and try again."],
  lost: ["The connection was lost", "Anything that was confirmed still stands. For anything else, please call again."],
  unanswered: ["Nobody picked up", "Our assistant isn’t available just now. Please try again in a few minutes."],
  busy: ["All our lines are busy", "Please try again in a moment."],
  too_many: ["That’s a lot of calls", "Please wait a few minutes before calling again."],
  closed: ["We aren’t taking calls on this page", "Sorry about that."],
  no_venue: ["This link is incomplete", "It doesn’t say who to call. Please check the address."],
  failed: ["Something went wrong on our side", "Anything that was confirmed still stands. Please call again."],
  silence: ["We couldn’t hear you", "Check your microphone and call again, or type instead."],
  idle: ["The call ended, as nothing was typed for a while", "Anything that was confirmed still stands."],
  stalled: ["We aren’t getting an answer from the server", "Please hold on a moment."],
  reloaded: ["Reloading the page ended your call", "Anything that was confirmed is kept here."],
  max_session_duration: ["The call reached its time limit", "Anything that was confirmed still stands."],
  unsent: ["Your message wasn’t sent", "Please try again."],
};

/** A failure that has a notice. */
export class Trouble extends Error {
  constructor(notice, cause) {
    super(notice, { cause });
    this.notice = notice;
  }
}

export const wordsFor = (notice) => NOTICES[notice];

/** The notice for a call that this side did not hang up, or null if it ended as calls should. */
export function noticeForEnding(reason, answered) {
  if (reason === "no_worker") return answered ? "failed" : "unanswered";
  if (reason === "agent_hung_up" || reason === "stopped") return null;
  if (reason === "silence" || reason === "max_session_duration") return reason;
  if (reason === "provider_error" || reason === "process_died") return "failed";
  return "lost";
}
