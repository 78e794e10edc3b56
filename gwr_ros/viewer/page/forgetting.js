// Forgetting: the nodes first say how much would go, and the user then decides.

import { ask } from "./connection.js";
import { confirmed, request } from "./dialogs.js";
import { oneAtATime, toast } from "./dom.js";
import { sentence } from "./words.js";

/** `what` names it for the user, and `cues` for the nodes. */
export const forget = oneAtATime(async (what, cues) => {
  try {
    const { message } = await ask("forget", { ...cues, dryRun: true });
    if (await confirmed(`Forget ${what}?`, "Forget", `${sentence(message)} This cannot be undone.`)) {
      await request("forget", cues);
    }
  } catch (error) {
    toast(error.message);
  }
});
