// Each module shows one part of the page, and follows the connection by itself.

import { stayConnected } from "./connection.js";
import "./health.js";
import "./stage.js";
import "./people.js";
import "./verdict.js";
import "./events.js";
import "./learning.js";
import "./teaching.js";
import "./hindsight.js";
import "./questions.js";
import "./lessons.js";
import "./growth.js";
import "./memory.js";

stayConnected();
