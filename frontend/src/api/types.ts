import type { MethodResponse } from "openapi-fetch";
import type { api } from "./client";
import type { components } from "./schema";

type Schemas = components["schemas"];

export type Annotation = Schemas["Annotation"];
export type Box = Schemas["Box"];
export type Campaign = Schemas["Campaign"];
export type Candidate = Schemas["Candidate"];
export type DisturbanceKind = Schemas["Disturbance"]["kind"];
export type TwistTelemetry = Schemas["Drive"];
export type Estimate = Schemas["Estimate"];
export type FrameHeader = Schemas["FrameHeader"];
export type Curve = Schemas["Curve"];
export type Job = Schemas["Job"];
export type JobKind = Job["kind"];
export type PartDraft = MethodResponse<typeof api, "post", "/api/parts/from-sizes">;
export type PolicyEntry = Schemas["PolicyEntry"];
export type Scores = Job["scores"];
export type PartSizes = Schemas["Sizes"];
export type CustomPart = MethodResponse<typeof api, "post", "/api/parts">;
export type Mask = Schemas["Mask"];
export type CampaignPlan = Schemas["Plan-Input"];
export type PromptPoint = Schemas["Point"];
export type Prompt = Schemas["Prompt"];
export type TrialReview = Schemas["Review"];
export type MaskSelection = Schemas["Selection"];
export type Setup = MethodResponse<typeof api, "get", "/api/setup">;
export type SetupStep = Schemas["SetupStep"];
export type ByteRange = Schemas["Span"];
export type Status = Schemas["Status"];
export type ResultsTableData = Schemas["Table"];
export type OutcomeStatistics = Schemas["Tally"];
export type Timeline = Schemas["Timeline"];
export type Trial = Schemas["Trial"];
export type TrialPage = Schemas["TrialPage"];
export type ViewMode = FrameHeader["view"];
export type ServerMessage = Schemas["Hello"] | Status;
export type ViewerMessage = Schemas["Acknowledge"] | Schemas["Alive"] | Schemas["Watch"];

/** The two tracked parts: the object that the hand holds, and the socket that it goes into. */
export const ROLES = ["object", "socket"] as const;
export type Role = (typeof ROLES)[number];
