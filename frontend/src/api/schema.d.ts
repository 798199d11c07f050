// Generated from server/messages by `npm run types`.
export interface paths {
    "/api/status": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Status */
        get: operations["read_status"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/stop": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Stop Motion
         * @description Responds once the arm has been commanded to stop. Any authenticated client may call it.
         *
         *     Pauses a campaign, and revokes every motion request whose first byte has already arrived.
         */
        post: operations["stop_motion"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/fault/clear": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Clear Fault */
        post: operations["clear_fault"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/control": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Change Control */
        post: operations["change_control"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/view-link": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read View Link */
        get: operations["read_view_link"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/policies": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Policies */
        get: operations["list_policies"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/policy": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Select Policy
         * @description Selects the policy of the following trials outside campaigns.
         */
        put: operations["select_policy"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sim/reset": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reset Scene
         * @description Responds once the new scene's frames are published. Clears the annotation and any fault.
         */
        post: operations["reset_scene"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sim/disturb": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Apply Disturbance
         * @description Disturbs the simulated scene. A running trial is marked, and is counted separately.
         */
        post: operations["apply_disturbance"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sim/board": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Show Board
         * @description Attaches a calibration board to the simulated hand, until the next reset.
         */
        put: operations["show_board"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/sim/truth": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Ground Truth */
        get: operations["read_ground_truth"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/annotations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Open Annotation
         * @description Captures a camera frame, with the masks that are being tracked.
         *
         *     Replaces any open annotation, but a page needs control to replace that of another connected
         *     page.
         */
        post: operations["open_annotation"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/annotations/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Annotation */
        get: operations["read_annotation"];
        put?: never;
        post?: never;
        /** Discard Annotation */
        delete: operations["discard_annotation"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/annotations/{id}/image": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Annotation Image
         * @description Returns the captured frame as a JPEG image.
         */
        get: operations["read_annotation_image"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/annotations/{id}/object": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Select Object
         * @description Replaces the object's prompt, and returns its mask.
         */
        put: operations["select_object"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/annotations/{id}/socket": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Select Socket
         * @description Replaces the socket's prompt, and returns its mask.
         */
        put: operations["select_socket"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/annotations/{id}/accept": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Accept Annotation
         * @description Starts tracking both masks, and closes the annotation.
         */
        post: operations["accept_annotation"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jogs/{press}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Hold Jog
         * @description Starts or renews a jog. After 200 ms without a renewal, or after Stop, the id is refused.
         */
        put: operations["hold_jog"];
        post?: never;
        /** Release Jog */
        delete: operations["release_jog"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/arm/retract": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Retract Part
         * @description Lifts the part vertically until it is clear of the socket. Responds once the arm stops.
         */
        post: operations["retract_part"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/arm/start-pose": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Teach Start Pose
         * @description Stores the arm's current pose as the start pose.
         */
        put: operations["teach_start_pose"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/arm/go-to-start": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Go To Start
         * @description Retracts, then moves to the taught start pose. Responds once the arm stops.
         */
        post: operations["go_to_start"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/hand": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Move Hand
         * @description Opens or closes the hand. Opening releases the part.
         */
        put: operations["move_hand"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/load": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Load Part
         * @description Closes the hand on the part that the operator holds, and requires contact on all fingers.
         */
        post: operations["load_part"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/enabled": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /**
         * Enable Motion
         * @description A real arm and hand move only while enabled. Disabling also stops, and needs no control.
         */
        put: operations["enable_motion"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Setup */
        get: operations["read_setup"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/force/{way}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Measure Push
         * @description Waits up to 10 s for a push on the hand along +z, −x or +y. The third saves the result.
         */
        post: operations["measure_push"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/drift": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Measure Drift */
        post: operations["measure_drift"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/fingers/{finger}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Identify Finger Sensor
         * @description Waits up to 10 s for a press on that fingertip. The third saves the result.
         */
        post: operations["identify_finger_sensor"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/roll": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Measure Sensor Rolls */
        post: operations["measure_sensor_rolls"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/hand": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Measure Hand Mounting
         * @description Measures the hand's yaw on the flange, and the point cloud that detects a bumped camera.
         */
        post: operations["measure_hand_mounting"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/camera-check": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Check Camera Pose */
        post: operations["check_camera_pose"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/commission/{step}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Run Commissioning Step
         * @description Runs one commissioning step. `axes` and `approach` move the arm.
         */
        post: operations["run_commissioning_step"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/board.pdf": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Board Pdf */
        get: operations["read_board_pdf"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/square": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        /** Set Square Size */
        put: operations["set_square_size"];
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/views": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Capture View */
        post: operations["capture_view"];
        /** Remove All Views */
        delete: operations["remove_all_views"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/tour": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Capture View Sequence
         * @description Moves the arm by up to 50 mm and 20° around its current pose, and captures twelve views.
         */
        post: operations["capture_view_sequence"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/views/{number}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /** Remove View */
        delete: operations["remove_view"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/setup/camera": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Save Camera Pose
         * @description Saves the camera pose that was solved from the views.
         */
        post: operations["save_camera_pose"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trials": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Trials */
        get: operations["list_trials"];
        put?: never;
        /**
         * Start Trial
         * @description Starts a trial of the selected policy, and responds while it runs.
         */
        post: operations["start_trial"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trial-names": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Names */
        get: operations["list_names"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trials/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Trial */
        get: operations["read_trial"];
        put?: never;
        post?: never;
        /**
         * Bin Trial
         * @description Moves the trial to the bin.
         */
        delete: operations["bin_trial"];
        options?: never;
        head?: never;
        /**
         * Review Trial
         * @description Sets the operator's verdict, failure tag or note. The automatic outcome is kept.
         */
        patch: operations["review_trial"];
        trace?: never;
    };
    "/api/trials/{id}/restore": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Restore Trial */
        post: operations["restore_trial"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/bin": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Empty Bin
         * @description Permanently erases the binned trials and their recordings. Results still give their count.
         */
        delete: operations["empty_bin"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trials/{id}/recording": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Recording
         * @description Returns the MCAP file of a trial that has ended.
         */
        get: operations["read_recording"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trials/{id}/timeline": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Timeline */
        get: operations["read_timeline"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trials/{id}/frames/{index}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Frame
         * @description Returns a recorded frame, in the format of the stream's binary messages.
         */
        get: operations["read_frame"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/trials/{id}/rerun": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Rerun Trial
         * @description Runs a policy on the recorded inputs. Nothing moves.
         */
        post: operations["rerun_trial"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/campaigns": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Campaigns
         * @description Lists the newest 500 campaigns.
         */
        get: operations["list_campaigns"];
        put?: never;
        /**
         * Create Campaign
         * @description Creates a paused campaign. Nothing moves until it is resumed.
         */
        post: operations["create_campaign"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/campaigns/presets": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Campaign Presets
         * @description Lists plans that the simulated cell runs unchanged. The first is the paper's Table I.
         */
        get: operations["list_campaign_presets"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/campaigns/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Campaign */
        get: operations["read_campaign"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/campaigns/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume Campaign
         * @description Starts or continues a paused campaign. The arm moves.
         */
        post: operations["resume_campaign"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/campaigns/{id}/pause": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Pause Campaign
         * @description Pauses the campaign once its current trial or move has ended.
         */
        post: operations["pause_campaign"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/campaigns/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel Campaign
         * @description Ends a paused campaign permanently. Its trials are kept.
         */
        post: operations["cancel_campaign"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/campaigns/{id}/reveal": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reveal Campaign
         * @description Shows which policy ran each trial of a blinded campaign that has ended.
         */
        post: operations["reveal_campaign"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/results": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Results */
        get: operations["read_results"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/exports/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Export Results */
        get: operations["export_results"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/parts/from-mesh": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Draft From Mesh
         * @description The body is the mesh file. Nothing is stored.
         */
        post: operations["draft_from_mesh"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/parts/from-sizes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /** Draft From Sizes */
        post: operations["draft_from_sizes"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/parts": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Parts */
        get: operations["list_parts"];
        put?: never;
        /**
         * Add Part
         * @description Stores a draft's shape under a name, if the simulated hand can grasp it.
         */
        post: operations["add_part"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/parts/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Delete Part
         * @description Deletes a custom part. Its trials are kept, and each job has its own copy of it.
         */
        delete: operations["delete_part"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/parts/{id}/part.stl": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Export Part Stl */
        get: operations["export_part_stl"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/parts/{id}/socket.stl": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Export Socket Stl */
        get: operations["export_socket_stl"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/job-kinds": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Job Kinds */
        get: operations["list_job_kinds"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/job-settings-for-cell": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Cell Settings
         * @description Returns training settings for this cell's camera pose, tactile references and arm lag.
         */
        get: operations["read_cell_settings"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Jobs
         * @description Lists the newest 300 jobs.
         */
        get: operations["list_jobs"];
        put?: never;
        /** Submit Job */
        post: operations["submit_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Job */
        get: operations["read_job"];
        put?: never;
        post?: never;
        /**
         * Delete Job
         * @description Deletes a job that has ended, with its directory and scores. Its policy is kept.
         */
        delete: operations["delete_job"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel Job
         * @description Responds once the job's processes have exited. Its checkpoints are kept.
         */
        post: operations["cancel_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{id}/resume": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Resume Job
         * @description Queues the job again, to continue from its last checkpoint.
         */
        post: operations["resume_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{id}/curves": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Job Curves */
        get: operations["read_job_curves"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{id}/log": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Read Job Log */
        get: operations["read_job_log"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{id}/clip": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Job Clip
         * @description Returns an animated WebP image of one simulated trial.
         */
        get: operations["read_job_clip"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/jobs/{id}/report": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Read Job Report
         * @description Returns a finished study's report, as one HTML file.
         */
        get: operations["read_job_report"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/library": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Library */
        get: operations["list_library"];
        put?: never;
        /**
         * Import Policy
         * @description The body is the zip file. If another policy has the name, a number is appended to it.
         */
        post: operations["import_policy"];
        /**
         * Delete Policy
         * @description Deletes a policy and keeps its trials. A shipped policy, or one in use, is refused.
         */
        delete: operations["delete_policy"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/api/library/bundle.zip": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Export Policy */
        get: operations["export_policy"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * Ages
         * @description Seconds since each device's latest reading. Null before its first reading.
         */
        Ages: {
            /** Camera */
            camera: number | null;
            /** Tactile */
            tactile: number | null;
            /** Arm */
            arm: number | null;
        };
        /**
         * Ancestor
         * @description A policy from which another was fine-tuned, with the SHA-256 of its weights.
         */
        Ancestor: {
            /** Name */
            name: string;
            /** Digest */
            digest: string;
        };
        /**
         * Annotation
         * @description The masks selected on one frozen frame, whose size is given in pixels.
         */
        Annotation: {
            /** Id */
            id: number;
            /** Width */
            width: number;
            /** Height */
            height: number;
            object: components["schemas"]["Selection"];
            socket: components["schemas"]["Selection"];
        };
        /**
         * Attendance
         * @description The supervision that a motion requires.
         */
        Attendance: {
            /**
             * Unattended
             * @description Allow the motion to run with no viewer connected.
             * @default false
             */
            unattended?: boolean;
            /**
             * Viewer
             * @description From `Hello`. The arm stops if this viewer is lost or, if omitted, when all viewers are.
             */
            viewer?: string | null;
        };
        /**
         * Blocker
         * @description A condition that prevents a trial from starting.
         */
        Blocker: {
            /**
             * Code
             * @enum {string}
             */
            code: "starting" | "fault" | "running" | "stale" | "setup" | "disabled" | "camera" | "seated" | "grasp" | "masks" | "lost" | "disk";
            /** Message */
            message: string;
        };
        /**
         * Board
         * @description A request to show or hide a calibration board on the simulated hand.
         */
        Board: {
            /** Shown */
            shown: boolean;
        };
        /**
         * BoardView
         * @description One image of the calibration board.
         */
        BoardView: {
            /**
             * Corners
             * @description The number of detected corners.
             */
            corners: number;
            /**
             * Residual
             * @description The reprojection error, in pixels. Null until there is a solution.
             */
            residual: number | null;
        };
        /**
         * Box
         * @description A bounding box, in image pixels.
         */
        Box: {
            /** Left */
            left: number;
            /** Top */
            top: number;
            /** Right */
            right: number;
            /** Bottom */
            bottom: number;
        };
        /**
         * Campaign
         * @description A stored campaign and its progress.
         */
        Campaign: {
            /** Id */
            id: number;
            /**
             * Created
             * Format: date-time
             */
            created: string;
            plan: components["schemas"]["Plan"];
            /**
             * Seed
             * @description `plan.seed`, or the seed drawn in its place. Null if created before database format 4.
             */
            seed: number | null;
            /**
             * Unattended
             * @description Whether the campaign was last started or resumed unattended.
             */
            unattended: boolean;
            /**
             * State
             * @enum {string}
             */
            state: "paused" | "running" | "done" | "cancelled";
            /**
             * Message
             * @description The current step, or the reason for the pause and its remedy.
             */
            message: string;
            /** Total */
            total: number;
            /**
             * Done
             * @description The number of finished trials of any outcome, except timing faults, which are repeated.
             */
            done: number;
            /** @description The outcomes of the finished trials that have not been deleted. */
            counts: components["schemas"]["Counts"];
            /**
             * Blinded
             * @description Whether the policy of each trial is still hidden.
             */
            blinded: boolean;
        };
        /**
         * CampaignPart
         * @description A part that a campaign inserts.
         */
        "CampaignPart-Input": {
            /** Name */
            name: string;
            /**
             * Socket Depth
             * @description In metres. Required if `by_hand`, and refused otherwise: the simulated cell samples it.
             */
            socket_depth?: number | null;
        };
        /**
         * CampaignPart
         * @description A part that a campaign inserts.
         */
        "CampaignPart-Output": {
            /** Name */
            name: string;
            /**
             * Socket Depth
             * @description In metres. Required if `by_hand`, and refused otherwise: the simulated cell samples it.
             */
            socket_depth: number | null;
        };
        /**
         * Candidate
         * @description A mask that the model proposes, with its score.
         */
        Candidate: {
            mask: components["schemas"]["Mask"];
            /** Score */
            score: number;
        };
        /**
         * CellSettings
         * @description The training settings that match this cell.
         */
        CellSettings: {
            /**
             * Config
             * @description A partial config, to merge into that of a job that trains a student.
             */
            config: {
                [key: string]: unknown;
            };
            /** Notes */
            notes: string[];
        };
        /**
         * Column
         * @description One part of a table.
         */
        Column: {
            /** Part */
            part: string;
            /**
             * Digest
             * @description The content digest of a simulated custom part.
             */
            digest: string | null;
            /**
             * Label
             * @description The part's name, and a prefix of its digest if another column has the same name.
             */
            label: string;
            /** Group */
            group: string;
            /**
             * Dimensions
             * @description The size of a simulated built-in part's outline, in millimetres.
             */
            dimensions: string | null;
            /**
             * Clearance
             * @description Per side, in metres.
             */
            clearance: number | null;
        };
        /**
         * Comparison
         * @description A test of two policies, on the parts that both have trials of.
         */
        Comparison: {
            /** Labels */
            labels: [
                string,
                string
            ];
            /** Successes */
            successes: [
                number,
                number
            ];
            /** Trials */
            trials: [
                number,
                number
            ];
            /**
             * P Value
             * @description The two-sided p-value of Fisher's exact test.
             */
            p_value: number;
        };
        /**
         * Control
         * @description Control ownership. Viewers are identified by the `number` in their `Hello`.
         */
        Control: {
            /**
             * Holder
             * @description The viewer that has control.
             * @default null
             */
            holder: number | null;
            /**
             * Asker
             * @description The viewer that has requested control.
             * @default null
             */
            asker: number | null;
            /**
             * May Take
             * @description Whether the request has timed out, so that `asker` may take control.
             * @default false
             */
            may_take: boolean;
        };
        /**
         * ControlRequest
         * @description A request to change control ownership.
         */
        ControlRequest: {
            /**
             * Action
             * @description `ask` takes control if it is free. `release` passes it to the requester, or frees it.
             * @enum {string}
             */
            action: "ask" | "keep" | "release";
        };
        /**
         * Counts
         * @description Trial counts by outcome. The operator's verdict replaces the automatic outcome.
         */
        Counts: {
            /**
             * Success
             * @default 0
             */
            success: number;
            /**
             * Failure
             * @default 0
             */
            failure: number;
            /**
             * Stopped
             * @default 0
             */
            stopped: number;
            /**
             * Fault
             * @default 0
             */
            fault: number;
        };
        /**
         * Curve
         * @description One training metric over the steps of a stage.
         */
        Curve: {
            /** Name */
            name: string;
            /** Steps */
            steps: number[];
            /** Values */
            values: number[];
        };
        /**
         * Disturbance
         * @description A request to perturb the simulated cell.
         */
        Disturbance: {
            /**
             * Kind
             * @description Knock the object 10°, move the socket 20 mm, cover the camera for 1 s, or bump it 3°.
             * @enum {string}
             */
            kind: "knock" | "move" | "cover" | "bump";
        };
        /**
         * Draft
         * @description A prism within the hand's size limits, not yet stored.
         */
        Draft: {
            shape: components["schemas"]["Shape"];
            /** Width Mm */
            width_mm: [
                number,
                number
            ];
            /**
             * Symmetry
             * @description The order of its rotational symmetry about its axis, or 0 if it is round.
             */
            symmetry: number;
            /**
             * Plastic Grams
             * @description Its mass if it were solid plastic.
             */
            plastic_grams: number;
            /**
             * Plate Mm
             * @description The socket plate's top view, as rings of x, y: the exterior, then the hole.
             */
            plate_mm: [
                number,
                number
            ][][];
        };
        /**
         * Drive
         * @description The commanded twists and the wrist force, in base axes.
         */
        Drive: {
            /**
             * Wanted
             * @description The twist before the guard: vx, vy, vz in m/s, then wx, wy, wz in rad/s.
             */
            wanted: number[];
            /**
             * Sent
             * @description The twist after the guard, as sent to the arm.
             */
            sent: number[];
            /**
             * Force
             * @description The tared wrist force, in newtons.
             */
            force: number[];
        };
        /**
         * Enable
         * @description A request to enable or disable motion.
         */
        Enable: {
            /** Enabled */
            enabled: boolean;
        };
        /**
         * Estimate
         * @description The policy's estimate of the part's pose relative to the socket.
         */
        Estimate: {
            /**
             * Depth
             * @description The depth of the part's tip in the socket, in metres. Negative above the rim.
             */
            depth: number;
            /**
             * Sideways
             * @description The lateral distance from the tip to the socket's axis, in metres.
             */
            sideways: number;
            /**
             * Turn
             * @description The rotation angle to an orientation that fits, in radians.
             */
            turn: number;
            /**
             * Seated
             * @description The probability that the part is seated.
             */
            seated: number;
        };
        /**
         * Event
         * @description A recorded event, such as a disturbance.
         */
        Event: {
            /** Time */
            time: number;
            /** Kind */
            kind: string;
            /** Detail */
            detail: string;
        };
        /**
         * Finger
         * @description The state of one fingertip's tactile sensor.
         */
        Finger: {
            /**
             * Name
             * @enum {string}
             */
            name: "right" | "left" | "thumb";
            /** Strength */
            strength: number;
            /** Contact */
            contact: boolean;
            /** Drift */
            drift: boolean;
        };
        /**
         * Grip
         * @description A request to open or close the hand.
         */
        Grip: {
            /** Closed */
            closed: boolean;
        };
        /**
         * HandEye
         * @description The state of the hand-eye calibration. Lengths are in metres.
         */
        HandEye: {
            /** Square */
            square: number;
            /**
             * Estimated Square
             * @description The side of a board square, estimated from the arm's motion. Null until there is a solution.
             */
            estimated_square: number | null;
            /** Views */
            views: components["schemas"]["BoardView"][];
            /** Base From Camera */
            base_from_camera: number[][] | null;
            /**
             * Doubt
             * @description The standard errors of the camera's position, in metres, and direction, in radians.
             */
            doubt: [
                number,
                number
            ] | null;
            /**
             * Objection
             * @description Why the solution cannot be saved yet.
             */
            objection: string | null;
        };
        /**
         * Hardware
         * @description The state of a cell that has at least one real device.
         */
        Hardware: {
            /** Real */
            real: ("arm" | "hand" | "camera" | "tactile")[];
            /**
             * Enabled
             * @description Whether motion is enabled. Null if neither the arm nor the hand is real.
             */
            enabled: boolean | null;
            /**
             * Most Speed
             * @description The maximum `speed` of a trial. Below 1 until the cell is commissioned.
             */
            most_speed: number;
            /** Unattended Allowed */
            unattended_allowed: boolean;
        };
        /**
         * Job
         * @description A stored job.
         */
        Job: {
            /** Id */
            id: number;
            /**
             * Created
             * Format: date-time
             */
            created: string;
            /** Name */
            name: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "train" | "teacher" | "student" | "finetune" | "eval" | "study";
            /**
             * Config
             * @description The job's settings, with every default filled in.
             */
            config: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            /** Engine */
            engine: string | null;
            /** Cluster */
            cluster: string | null;
            /**
             * State
             * @enum {string}
             */
            state: "queued" | "running" | "done" | "failed" | "cancelled";
            /**
             * Cause
             * @description The error message of a failed job.
             */
            cause: string | null;
            /**
             * Scores
             * @description By part, or by variant for a study. From simulated trials with corrupted ground-truth masks.
             */
            scores: {
                [key: string]: components["schemas"]["Score"];
            };
            /**
             * Trials
             * @description `standard trials`, or how the trials behind `scores` differ from those.
             * @default trials of unknown conditions
             */
            trials: string;
            /**
             * Part Labels
             * @description By name, a label for each custom part that has since been deleted or replaced.
             * @default {}
             */
            part_labels: {
                [key: string]: string;
            };
            /**
             * Policy
             * @description The library name of the policy that the job produced.
             */
            policy: string | null;
            progress: components["schemas"]["JobProgress"] | null;
            /**
             * Waiting
             * @description Whether the job is suspended or deferred because a hardware trial is running.
             * @default false
             */
            waiting: boolean;
            /**
             * Clip
             * @description The modification time of the job's clip, in Unix seconds. Null if there is no clip.
             */
            clip: number | null;
        };
        /**
         * JobKinds
         * @description The options for a `JobRequest`.
         */
        JobKinds: {
            /**
             * Schemas
             * @description The JSON Schema of each kind's config, with its defaults.
             */
            schemas: {
                [key: string]: {
                    [key: string]: unknown;
                };
            };
            /**
             * Engines
             * @description The Isaac Gym labels. `mujoco` and `mujoco-warp` are always valid too.
             */
            engines: string[];
            /** Clusters */
            clusters: string[];
        };
        /**
         * JobProgress
         * @description A job's progress: `done` of the `steps` of its current stage.
         */
        JobProgress: {
            /** Stage */
            stage: string;
            /** Done */
            done: number;
            /** Steps */
            steps: number;
            /**
             * Seconds Left
             * @description The estimated time until the whole job ends. Null unless it is running.
             */
            seconds_left: number | null;
        };
        /**
         * JobRequest
         * @description A request to queue a job.
         */
        JobRequest: {
            /**
             * Kind
             * @enum {string}
             */
            kind: "train" | "teacher" | "student" | "finetune" | "eval" | "study";
            /**
             * Config
             * @description The settings that `GET /api/job-kinds` describes for `kind`. Omitted ones take defaults.
             * @default {}
             */
            config?: {
                [key: string]: unknown;
            };
            /**
             * Name
             * @description The name of the job, and of the policy that it produces.
             */
            name?: string | null;
            /**
             * Engine
             * @description `mujoco`, `mujoco-warp`, or the label of one of the server's Isaac Gym interpreters.
             *
             *     The default is `mujoco`.
             */
            engine?: string | null;
            /**
             * Cluster
             * @description The label of one of the server's Ray clusters. If omitted, the job runs on the server.
             */
            cluster?: string | null;
        };
        /**
         * Jog
         * @description A request to move the arm manually.
         */
        Jog: {
            /**
             * Direction
             * @description Translation along, then rotation about, the base's x, y and z. 1 is 20 mm/s or 10°/s.
             */
            direction: number[];
        };
        JsonValue: unknown;
        /**
         * Load
         * @description A request to grasp a part. `socket_depth` is in metres.
         */
        Load: {
            /** Part */
            part: string;
            /** Socket Depth */
            socket_depth: number;
        };
        /**
         * Log
         * @description The output of a job's process.
         */
        Log: {
            /**
             * Text
             * @description The last 20 kB.
             */
            text: string;
        };
        /**
         * Mask
         * @description A binary image, run-length encoded. Sizes are in pixels.
         */
        Mask: {
            /** Width */
            width: number;
            /** Height */
            height: number;
            /** Area */
            area: number;
            /**
             * Runs
             * @description Lengths of alternating outside and inside runs, row by row, starting outside.
             */
            runs: number[];
        };
        /**
         * ModelStatus
         * @description The loading state of the segmentation model.
         */
        ModelStatus: {
            /** Name */
            name: string;
            /**
             * State
             * @enum {string}
             */
            state: "loading" | "ready" | "failed";
            /**
             * Message
             * @default null
             */
            message: string | null;
        };
        /**
         * Mounting
         * @description The camera's viewpoint, compared with the policy's training range.
         */
        Mounting: {
            /** @description The viewpoints that the selected policy was trained for. */
            trained: components["schemas"]["Viewpoints"];
            /** @description Null until the camera is calibrated. */
            actual: components["schemas"]["Viewpoint"] | null;
            /**
             * Objection
             * @description Why the camera's mounting blocks trials. Null if it does not.
             */
            objection: string | null;
        };
        /**
         * Moved
         * @description The result of a scripted move.
         */
        Moved: {
            /**
             * Outcome
             * @enum {string}
             */
            outcome: "success" | "failure" | "stopped" | "fault";
            /** Reason */
            reason: string;
        };
        /**
         * Names
         * @description The part and policy names that occur in stored trials.
         */
        Names: {
            /** Parts */
            parts: string[];
            /** Policies */
            policies: string[];
        };
        /**
         * NewPart
         * @description A request to store a custom part.
         */
        NewPart: {
            /** Outline Mm */
            outline_mm: [
                number,
                number
            ][];
            /** Length Mm */
            length_mm: number;
            /** Name */
            name: string;
            /**
             * Clearance Mm
             * @description The gap between part and socket on each side.
             * @default 0.5
             */
            clearance_mm?: number;
            /**
             * Mass G
             * @description By default, the mass of the shape in solid plastic.
             */
            mass_g?: number | null;
        };
        /**
         * PartInfo
         * @description A part that the simulated cell can load.
         */
        PartInfo: {
            /** Name */
            name: string;
            /**
             * Trained
             * @description Whether the shipped policies were trained on this part.
             */
            trained: boolean;
            /**
             * Own
             * @description Whether this is a custom part.
             * @default false
             */
            own: boolean;
            /**
             * Clearance
             * @description Between the part and its socket, per side, in metres.
             */
            clearance: number;
            /**
             * Digest
             * @description The content digest of a custom part.
             * @default null
             */
            digest: string | null;
        };
        /**
         * Plan
         * @description The definition of a campaign.
         */
        "Plan-Input": {
            /**
             * Name
             * @default Campaign
             */
            name?: string;
            /** Parts */
            parts: components["schemas"]["CampaignPart-Input"][];
            /** Policies */
            policies: string[];
            /**
             * Trials
             * @description The number of trials of each part with each policy.
             */
            trials: number;
            /**
             * Grasp Every
             * @description The number of trials per grasp. Each insertion straightens the part in the hand.
             * @default 5
             */
            grasp_every?: number;
            /**
             * By Hand
             * @description Pause for the operator to load each new grasp. Otherwise the simulator loads the parts.
             * @default false
             */
            by_hand?: boolean;
            /**
             * Blinded
             * @description Hide each trial's policy until the campaign is revealed.
             * @default false
             */
            blinded?: boolean;
            /**
             * Speed
             * @description A fraction of the guard's speed limits.
             * @default 1
             */
            speed?: number;
            /**
             * Spread
             * @description The largest start offset from the socket, in metres along x and along y.
             * @default 0.1
             */
            spread?: number;
            /**
             * Seed
             * @description Determines the start poses, and the simulated grasps and socket depths. Random if omitted.
             */
            seed?: number | null;
        };
        /**
         * Plan
         * @description The definition of a campaign.
         */
        "Plan-Output": {
            /**
             * Name
             * @default Campaign
             */
            name: string;
            /** Parts */
            parts: components["schemas"]["CampaignPart-Output"][];
            /** Policies */
            policies: string[];
            /**
             * Trials
             * @description The number of trials of each part with each policy.
             */
            trials: number;
            /**
             * Grasp Every
             * @description The number of trials per grasp. Each insertion straightens the part in the hand.
             * @default 5
             */
            grasp_every: number;
            /**
             * By Hand
             * @description Pause for the operator to load each new grasp. Otherwise the simulator loads the parts.
             * @default false
             */
            by_hand: boolean;
            /**
             * Blinded
             * @description Hide each trial's policy until the campaign is revealed.
             * @default false
             */
            blinded: boolean;
            /**
             * Speed
             * @description A fraction of the guard's speed limits.
             * @default 1
             */
            speed: number;
            /**
             * Spread
             * @description The largest start offset from the socket, in metres along x and along y.
             * @default 0.1
             */
            spread: number;
            /**
             * Seed
             * @description Determines the start poses, and the simulated grasps and socket depths. Random if omitted.
             */
            seed: number | null;
        };
        /**
         * Point
         * @description A click, in image pixels. Pixel centres have integer coordinates.
         */
        Point: {
            /** X */
            x: number;
            /** Y */
            y: number;
            /**
             * Include
             * @description Whether the pixel is on the part.
             * @default true
             */
            include?: boolean;
        };
        /**
         * PolicyChoice
         * @description A request to select the policy for trials outside campaigns.
         */
        PolicyChoice: {
            /** Name */
            name: string;
        };
        /**
         * PolicyEntry
         * @description A policy in the library.
         */
        PolicyEntry: {
            /** Name */
            name: string;
            /** Shipped */
            shipped: boolean;
            /**
             * Problem
             * @description Why the policy cannot be used. The fields below are then empty.
             */
            problem: string | null;
            /**
             * Digest
             * @default
             */
            digest: string;
            /**
             * Inputs
             * @default []
             */
            inputs: string[];
            /**
             * Lineage
             * @default []
             */
            lineage: components["schemas"]["Ancestor"][];
            /**
             * Engine
             * @default
             */
            engine: string;
            /**
             * Version
             * @description The Pegboard version that saved the bundle, if recorded.
             */
            version: string | null;
            /**
             * Parts
             * @description The parts of its most recent training, apart from generated outlines.
             * @default
             */
            parts: string;
            /**
             * Sheets
             * @default []
             */
            sheets: components["schemas"]["ScoreSheet"][];
        };
        /**
         * Problem
         * @description The body of every error response.
         */
        Problem: {
            /**
             * Detail
             * @description The cause and the remedy, as plain text.
             */
            detail: string;
            /**
             * Fields
             * @description For invalid input: a message for each invalid field, by its dotted path.
             * @default {}
             */
            fields?: {
                [key: string]: string;
            };
        };
        /**
         * Progress
         * @description The state of the running trial. Times are in seconds.
         */
        Progress: {
            /** Id */
            id: number;
            /** Elapsed */
            elapsed: number;
            /** Time Limit */
            time_limit: number;
            /** @description Null before the policy's first step. */
            estimate: components["schemas"]["Estimate"] | null;
            /**
             * Force
             * @description The magnitude of the tared wrist force, in newtons.
             */
            force: number;
            /**
             * Holding
             * @description Whether the arm is held stationary while the tracker searches for a lost mask.
             */
            holding: boolean;
        };
        /**
         * Prompt
         * @description The complete prompt for one part. One with no points and no box clears the part's mask.
         */
        Prompt: {
            /**
             * Points
             * @default []
             */
            points?: components["schemas"]["Point"][];
            box?: components["schemas"]["Box"] | null;
            /**
             * Candidate
             * @description The index of the candidate to use. The model's best if omitted.
             */
            candidate?: number | null;
            /**
             * Edit Tracked
             * @description Whether the points edit the tracked mask, instead of producing a new one.
             *
             *     With no points, true restores the tracked mask. If omitted, it is true for a prompt that has
             *     only exclude points.
             */
            edit_tracked?: boolean | null;
        };
        /**
         * Rates
         * @description Each device's reading rate and the control loop's tick rate, in hertz.
         */
        Rates: {
            /**
             * Camera
             * @default 0
             */
            camera: number;
            /**
             * Tactile
             * @default 0
             */
            tactile: number;
            /**
             * Arm
             * @default 0
             */
            arm: number;
            /**
             * Control
             * @default 0
             */
            control: number;
        };
        /**
         * Rerun
         * @description A policy's outputs for a recording's observations.
         */
        Rerun: {
            /** Policy */
            policy: string;
            /**
             * Same Weights
             * @description Whether the trial was recorded with these weights.
             */
            same_weights: boolean;
            /** Steps */
            steps: components["schemas"]["Step"][];
            /**
             * Largest Difference
             * @description The largest absolute difference from the recorded actions, whose range is −1 to 1.
             */
            largest_difference: number;
        };
        /**
         * RerunRequest
         * @description A request to run a policy on a recording's observations.
         */
        RerunRequest: {
            /** Policy */
            policy: string;
        };
        /**
         * Reset
         * @description A request for a new simulated scene.
         */
        Reset: {
            /**
             * Part
             * @description The loaded part if omitted.
             */
            part?: string | null;
            /**
             * Seed
             * @description Random if omitted.
             */
            seed?: number | null;
            /**
             * Keep Masks
             * @description Continue tracking, if the part is unchanged. Without `seed`, the socket is kept too.
             * @default false
             */
            keep_masks?: boolean;
        };
        /**
         * Results
         * @description The tables for a filter, and the counts of matching trials that no table includes.
         */
        Results: {
            /** Tables */
            tables: components["schemas"]["Table"][];
            /** Deleted */
            deleted: number;
            /** Blinded */
            blinded: number;
            /** Continuations */
            continuations: number;
            /**
             * Timing Faults
             * @description Trials that a slow computer or a sensor timeout ended, and that have no verdict.
             */
            timing_faults: number;
            /**
             * Remarks
             * @description Sentences that state the method, and which trials are excluded.
             */
            remarks: string[];
        };
        /**
         * Review
         * @description The operator's changes to a trial. An omitted field is unchanged; null clears a field.
         */
        Review: {
            /** Verdict */
            verdict?: ("success" | "failure") | null;
            /** Tag */
            tag?: ("missed" | "on the rim" | "jammed" | "slipped" | "dropped" | "lost from view" | "other") | null;
            /**
             * Note
             * @default
             */
            note?: string;
        };
        /**
         * Row
         * @description One policy of a table.
         */
        Row: {
            /** Policy */
            policy: string;
            /** Digest */
            digest: string;
            /**
             * Label
             * @description The policy's name, and a prefix of its digest if another row has the same name.
             */
            label: string;
            /**
             * Cells
             * @description One entry per column. Null if the policy has no trials of that part.
             */
            cells: (components["schemas"]["Tally"] | null)[];
            overall: components["schemas"]["Tally"];
        };
        /**
         * Score
         * @description The result of a set of evaluation episodes.
         */
        Score: {
            /** Episodes */
            episodes: number;
            /** Successes */
            successes: number;
        };
        /**
         * ScoreSheet
         * @description The scores of one evaluation of a policy.
         */
        ScoreSheet: {
            /** Source */
            source: string;
            /**
             * Clearance Mm
             * @description The clearance used for all parts. Null if each part had its default.
             */
            clearance_mm: number | null;
            /** Scores */
            scores: {
                [key: string]: components["schemas"]["Score"];
            };
            /**
             * Trials
             * @description `standard trials`, or how the trials behind `scores` differ from those.
             */
            trials: string;
            /**
             * Part Labels
             * @description By name, a label for each custom part that this server lacks, or has in another shape.
             */
            part_labels: {
                [key: string]: string;
            };
            /**
             * Verified
             * @description Whether a digest ties the scores to these weights. Older manifests have none.
             */
            verified: boolean;
        };
        /**
         * Selection
         * @description One part's mask in an annotation.
         */
        Selection: {
            mask: components["schemas"]["Mask"] | null;
            /**
             * Candidates
             * @description Best first. Empty if the mask was cleared or carried over from tracking.
             * @default []
             */
            candidates: components["schemas"]["Candidate"][];
            /** Candidate */
            candidate: number | null;
            /**
             * Points
             * @default []
             */
            points: components["schemas"]["Point"][];
            box: components["schemas"]["Box"] | null;
            /**
             * Edit Tracked
             * @description Whether the mask is the tracked one, with `points` applied to it.
             * @default false
             */
            edit_tracked: boolean;
        };
        /**
         * Setup
         * @description The state of the cell's set-up.
         */
        Setup: {
            /** Drivers */
            drivers: {
                [key: string]: string;
            };
            /** Steps */
            steps: components["schemas"]["SetupStep"][];
            mounting: components["schemas"]["Mounting"];
            hand_eye: components["schemas"]["HandEye"];
        };
        /**
         * SetupStep
         * @description The state of one set-up step.
         */
        SetupStep: {
            /**
             * Name
             * @enum {string}
             */
            name: "force" | "drift" | "axes" | "camera" | "hand" | "fingers" | "roll" | "rehearsal" | "approach";
            /**
             * Needed
             * @description False if any device that the step needs is simulated.
             */
            needed: boolean;
            /** Done */
            done: boolean;
            /**
             * Note
             * @description The result of the step's last run, or its progress.
             */
            note: string;
        };
        /**
         * Shape
         * @description A prism: a polygonal outline, extruded to a length.
         */
        Shape: {
            /** Outline Mm */
            outline_mm: [
                number,
                number
            ][];
            /** Length Mm */
            length_mm: number;
        };
        /**
         * Sizes
         * @description The dimensions of a prism with a primitive outline.
         */
        Sizes: {
            /**
             * Kind
             * @enum {string}
             */
            kind: "circle" | "ellipse" | "rectangle" | "triangle" | "hexagon";
            /**
             * Width Mm
             * @description A circle's diameter, a triangle's base, or a hexagon's width across its flats.
             */
            width_mm: number;
            /**
             * Depth Mm
             * @description The other side or axis, or a triangle's height. Circles and hexagons have none.
             */
            depth_mm?: number | null;
            /**
             * Length Mm
             * @default 76
             */
            length_mm?: number;
        };
        /**
         * Square
         * @description A request to set the calibration board's scale.
         */
        Square: {
            /**
             * Square
             * @description The side of one square of the printed board, in metres.
             */
            square: number;
        };
        /**
         * Status
         * @description The state of the cell and of the server.
         */
        Status: {
            /**
             * Type
             * @default status
             * @constant
             */
            type: "status";
            /**
             * State
             * @description `running` is a trial; `moving` is any other motion.
             * @enum {string}
             */
            state: "starting" | "idle" | "running" | "moving" | "fault";
            /**
             * Blockers
             * @description The conditions that prevent a trial from starting, in order of priority.
             */
            blockers: components["schemas"]["Blocker"][];
            /** Fault */
            fault: string | null;
            /**
             * Simulated
             * @description Whether any device is simulated.
             */
            simulated: boolean;
            /** @description Null if every device is simulated. */
            hardware: components["schemas"]["Hardware"] | null;
            /**
             * Part
             * @description The name of the loaded part. Empty until a part is loaded into a real hand.
             */
            part: string;
            /**
             * Part Digest
             * @description The content digest of the loaded part, if it is a simulated custom part.
             */
            part_digest: string | null;
            /** Seed */
            seed: number | null;
            /**
             * Scene
             * @description A counter that increases at each reset.
             */
            scene: number;
            /** Parts */
            parts: components["schemas"]["PartInfo"][];
            /** Socket Depth */
            socket_depth: number | null;
            /** Policy */
            policy: string;
            model: components["schemas"]["ModelStatus"];
            /**
             * Annotation
             * @description The open annotation's id.
             */
            annotation: number | null;
            trial: components["schemas"]["Progress"] | null;
            /** @description The most recent finished trial. */
            last_trial: components["schemas"]["Trial"] | null;
            /**
             * Continues
             * @description The id of the trial that a start from this pose would continue.
             * @default null
             */
            continues: number | null;
            /** @description Null until masks are accepted. */
            object: components["schemas"]["Tracking"] | null;
            /** @description Null until masks are accepted. */
            socket: components["schemas"]["Tracking"] | null;
            /**
             * Fingers
             * @description Empty before the first tactile frame.
             */
            fingers: components["schemas"]["Finger"][];
            ages: components["schemas"]["Ages"];
            rates: components["schemas"]["Rates"];
            drive: components["schemas"]["Drive"];
            /** Hand Closed */
            hand_closed: boolean;
            /** Start Taught */
            start_taught: boolean;
            control: components["schemas"]["Control"];
            /** @description The running campaign, or else the one most recently run or created. */
            campaign: components["schemas"]["Campaign"] | null;
        };
        /**
         * Step
         * @description One step of the policy.
         */
        Step: {
            /** Time */
            time: number;
            /**
             * Twist
             * @description The twist that the policy commanded, before the guard, in m/s and rad/s.
             */
            twist: number[];
            estimate: components["schemas"]["Estimate"];
        };
        /**
         * StoredPart
         * @description A stored custom part.
         */
        StoredPart: {
            shape: components["schemas"]["Shape"];
            /** Width Mm */
            width_mm: [
                number,
                number
            ];
            /**
             * Symmetry
             * @description The order of its rotational symmetry about its axis, or 0 if it is round.
             */
            symmetry: number;
            /**
             * Plastic Grams
             * @description Its mass if it were solid plastic.
             */
            plastic_grams: number;
            /**
             * Plate Mm
             * @description The socket plate's top view, as rings of x, y: the exterior, then the hole.
             */
            plate_mm: [
                number,
                number
            ][][];
            /** Id */
            id: number;
            /** Name */
            name: string;
            /** Clearance Mm */
            clearance_mm: number;
            /** Mass G */
            mass_g: number;
        };
        /**
         * Table
         * @description The results of trials that share the same conditions.
         */
        Table: {
            /** Title */
            title: string;
            /** Simulated */
            simulated: boolean;
            /** Speed */
            speed: number;
            /** Disturbed */
            disturbed: boolean;
            /**
             * Spread
             * @description The largest start offset in x and y, in metres, if it is below the standard trial's.
             */
            spread: number | null;
            /** Columns */
            columns: components["schemas"]["Column"][];
            /** Rows */
            rows: components["schemas"]["Row"][];
            /** Comparisons */
            comparisons: components["schemas"]["Comparison"][];
        };
        /**
         * Tally
         * @description The outcome statistics of a set of trials.
         */
        Tally: {
            /**
             * Success
             * @default 0
             */
            success: number;
            /**
             * Failure
             * @default 0
             */
            failure: number;
            /**
             * Stopped
             * @default 0
             */
            stopped: number;
            /**
             * Fault
             * @default 0
             */
            fault: number;
            /**
             * Trials
             * @description The number of finished trials. Stops and faults count against the rate.
             */
            trials: number;
            /** Rate */
            rate: number;
            /**
             * Interval
             * @description The 95% Wilson interval of `rate`.
             */
            interval: [
                number,
                number
            ];
            /** Rate Text */
            rate_text: string;
            /** Interval Text */
            interval_text: string;
            /**
             * Seconds
             * @description The quartiles of the time to seat, over automatic successes that were not overruled.
             */
            seconds: [
                number,
                number,
                number
            ] | null;
            /**
             * Failure Kinds
             * @description The counts of unsuccessful trials by tag or cause, most frequent first.
             */
            failure_kinds: {
                [key: string]: number;
            };
            /**
             * Overruled
             * @description The number of trials whose verdict differs from the automatic outcome.
             */
            overruled: number;
            /**
             * Provisional
             * @description The number of hardware trials that await the operator's verdict.
             */
            provisional: number;
        };
        /**
         * Tick
         * @description One tick of the control loop.
         */
        Tick: {
            /**
             * Wanted
             * @description The twist before the guard: vx, vy, vz in m/s, then wx, wy, wz in rad/s.
             */
            wanted: number[];
            /**
             * Sent
             * @description The twist after the guard, as sent to the arm.
             */
            sent: number[];
            /**
             * Force
             * @description The tared wrist force, in newtons.
             */
            force: number[];
            /** Time */
            time: number;
        };
        /**
         * Timeline
         * @description The time series of one recording.
         */
        Timeline: {
            /**
             * Frames
             * @description The time of each camera frame.
             */
            frames: number[];
            /** Ticks */
            ticks: components["schemas"]["Tick"][];
            /** Steps */
            steps: components["schemas"]["Step"][];
            /** Events */
            events: components["schemas"]["Event"][];
            /**
             * Truncated
             * @description Whether the end of the recording is missing, after a crash or an incomplete copy.
             */
            truncated: boolean;
        };
        /**
         * Tracking
         * @description The tracker's state for one mask.
         */
        Tracking: {
            /** Confidence */
            confidence: number;
            /** Lost */
            lost: boolean;
        };
        /**
         * Trial
         * @description A stored trial.
         */
        Trial: {
            /** Id */
            id: number;
            /**
             * Started
             * Format: date-time
             */
            started: string;
            /** Part */
            part: string;
            /** Seed */
            seed: number | null;
            /** Simulated */
            simulated: boolean;
            /** Unattended */
            unattended: boolean;
            /** Policy */
            policy: string;
            /** Policy Digest */
            policy_digest: string;
            /**
             * Outcome
             * @description The automatic outcome. Null while the trial is running.
             * @default null
             */
            outcome: ("success" | "failure" | "stopped" | "fault") | null;
            /**
             * Reason
             * @description A sentence that explains the outcome, for display.
             * @default null
             */
            reason: string | null;
            /**
             * Duration
             * @description In seconds.
             * @default null
             */
            duration: number | null;
            /**
             * Depth
             * @description The policy's last estimate of the insertion depth, in metres. Negative above the rim.
             * @default null
             */
            depth: number | null;
            /**
             * Peak Force
             * @description The largest tared wrist force, in newtons.
             * @default null
             */
            peak_force: number | null;
            /**
             * Start Tilt
             * @description The policy's first estimate of the part's tilt from vertical, in radians.
             * @default null
             */
            start_tilt: number | null;
            /**
             * Socket Depth
             * @description In metres.
             * @default null
             */
            socket_depth: number | null;
            /**
             * Speed
             * @description A fraction of the guard's speed limits.
             * @default 1
             */
            speed: number;
            /**
             * Disturbed
             * @description Whether the simulated cell was deliberately perturbed during the trial.
             * @default false
             */
            disturbed: boolean;
            /**
             * Campaign
             * @default null
             */
            campaign: number | null;
            /**
             * Blinded
             * @default false
             */
            blinded: boolean;
            /**
             * Verdict
             * @description The operator's verdict. Results count it in place of `outcome`, which is kept.
             * @default null
             */
            verdict: ("success" | "failure") | null;
            /**
             * Provisional
             * @description Whether this hardware trial's success or failure still awaits the operator's verdict.
             * @default false
             */
            provisional: boolean;
            /**
             * Tag
             * @default null
             */
            tag: ("missed" | "on the rim" | "jammed" | "slipped" | "dropped" | "lost from view" | "other") | null;
            /**
             * Note
             * @default
             */
            note: string;
            /**
             * Binned
             * @default false
             */
            binned: boolean;
            /**
             * Continues
             * @description The id of the trial from whose end pose this one started. Results exclude continuations.
             * @default null
             */
            continues: number | null;
            /**
             * Part Digest
             * @description The content digest of a simulated custom part.
             * @default null
             */
            part_digest: string | null;
            /**
             * Spread
             * @description The campaign's largest start offset in x and y, in metres. Null if none was recorded.
             * @default null
             */
            spread: number | null;
            /**
             * Version
             * @description The Pegboard version that ran the trial. Null if it was not recorded.
             * @default null
             */
            version: string | null;
            /**
             * Timing Fault
             * @description Whether a slow computer or a sensor timeout ended the trial, and it has no `verdict`.
             *
             *     Results exclude such trials.
             * @default false
             */
            timing_fault: boolean;
        };
        /**
         * TrialPage
         * @description One page of the trials that match a query.
         */
        TrialPage: {
            /**
             * Trials
             * @description Newest first.
             */
            trials: components["schemas"]["Trial"][];
            /**
             * Total
             * @description The number of matching trials on all pages.
             */
            total: number;
            /**
             * Next Before
             * @description Pass as `before` for the next page; null on the last.
             */
            next_before: number | null;
        };
        /**
         * TrialRequest
         * @description A request to start a trial.
         */
        TrialRequest: {
            /**
             * Unattended
             * @description Allow the motion to run with no viewer connected.
             * @default false
             */
            unattended?: boolean;
            /**
             * Viewer
             * @description From `Hello`. The arm stops if this viewer is lost or, if omitted, when all viewers are.
             */
            viewer?: string | null;
            /**
             * Speed
             * @description A fraction of the guard's speed limits.
             * @default 1
             */
            speed?: number;
        };
        /**
         * Truth
         * @description The simulator's ground truth.
         */
        Truth: {
            /**
             * Object Pixel
             * @description The x, y of a pixel on the object. Null if none is visible.
             */
            object_pixel: [
                number,
                number
            ] | null;
            /**
             * Socket Pixel
             * @description The x, y of a pixel on the socket. Null if none is visible.
             */
            socket_pixel: [
                number,
                number
            ] | null;
            /**
             * Seated
             * @description Whether the part is seated. After a trial, its value at the trial's end, until the next
             *     reset.
             */
            seated: boolean;
            /**
             * Base From Ee
             * @description A 4×4 transform, row by row.
             */
            base_from_ee: number[][];
            /**
             * Base From Camera
             * @description A 4×4 transform, row by row.
             */
            base_from_camera: number[][];
            /**
             * Twist
             * @description The last command that the simulated arm received.
             */
            twist: number[];
        };
        /**
         * ViewLink
         * @description The parts of a view-only link.
         */
        ViewLink: {
            /**
             * Token
             * @description Opens the page at `/?token=…`, with permission only to watch and to stop.
             */
            token: string;
            /**
             * Network Url
             * @description The base URL at which other computers reach the server; null if it listens on loopback.
             */
            network_url: string | null;
        };
        /**
         * Viewpoint
         * @description The camera's position relative to the socket. `distance` is in metres.
         */
        Viewpoint: {
            /** Bearing Degrees */
            bearing_degrees: number;
            /** Elevation Degrees */
            elevation_degrees: number;
            /** Distance */
            distance: number;
        };
        /**
         * Viewpoints
         * @description A range of viewpoints, as the minimum and maximum of each coordinate.
         */
        Viewpoints: {
            /** Bearing Degrees */
            bearing_degrees: [
                number,
                number
            ];
            /** Elevation Degrees */
            elevation_degrees: [
                number,
                number
            ];
            /** Distance */
            distance: [
                number,
                number
            ];
        };
        /**
         * Acknowledge
         * @description Sent by a viewer when it has drawn or skipped a binary message.
         */
        Acknowledge: {
            /**
             * Type
             * @constant
             */
            type: "ack";
            /** Sequence */
            sequence: number;
        };
        /**
         * Alive
         * @description Sent by a viewer in response to each status.
         */
        Alive: {
            /**
             * Type
             * @constant
             */
            type: "alive";
        };
        /**
         * Camera
         * @description The camera's pinhole intrinsics, in pixels, and its pose.
         */
        Camera: {
            /** Width */
            width: number;
            /** Height */
            height: number;
            /** Fx */
            fx: number;
            /** Fy */
            fy: number;
            /** Cx */
            cx: number;
            /** Cy */
            cy: number;
            /**
             * Base From Camera
             * @description A 4×4 transform, row by row.
             */
            base_from_camera: number[][];
        };
        /**
         * CampaignPart
         * @description A part that a campaign inserts.
         */
        CampaignPart: {
            /** Name */
            name: string;
            /**
             * Socket Depth
             * @description In metres. Required if `by_hand`, and refused otherwise: the simulated cell samples it.
             * @default null
             */
            socket_depth: number | null;
        };
        /**
         * FrameHeader
         * @description The header of one binary message.
         */
        FrameHeader: {
            /** Sequence */
            sequence: number;
            /**
             * Captured
             * @description The capture time, in seconds since the Unix epoch, on the server's clock.
             */
            captured: number;
            /**
             * View
             * @enum {string}
             */
            view: "raw" | "policy";
            /**
             * Quality
             * @enum {string}
             */
            quality: "high" | "low";
            camera: components["schemas"]["Camera"];
            /**
             * Base From Ee
             * @description A 4×4 transform, row by row.
             */
            base_from_ee: number[][];
            object_mask: components["schemas"]["Mask"] | null;
            socket_mask: components["schemas"]["Mask"] | null;
            /** @description Little-endian float32 x, y, z, in metres in the base frame. */
            object_cloud: components["schemas"]["Span"];
            /** @description Encoded like `object_cloud`. */
            socket_cloud: components["schemas"]["Span"];
            /** @description The colour image, as JPEG. At low quality it is smaller than the camera's size. */
            image: components["schemas"]["Span"];
            /**
             * Tactile
             * @description The right, left and thumb images: JPEG in the raw view, greyscale PNG in the policy view.
             */
            tactile: components["schemas"]["Span"][];
        };
        /**
         * Hello
         * @description The first message on the socket.
         */
        Hello: {
            /**
             * Type
             * @default hello
             * @constant
             */
            type: "hello";
            /**
             * Viewer
             * @description The viewer's id, to send in the `Pegboard-Viewer` header.
             */
            viewer: string;
            /**
             * Number
             * @description The number that identifies this viewer to other viewers.
             */
            number: number;
            /** View Only */
            view_only: boolean;
        };
        /**
         * Plan
         * @description The definition of a campaign.
         */
        Plan: {
            /**
             * Name
             * @default Campaign
             */
            name: string;
            /** Parts */
            parts: components["schemas"]["CampaignPart"][];
            /** Policies */
            policies: string[];
            /**
             * Trials
             * @description The number of trials of each part with each policy.
             */
            trials: number;
            /**
             * Grasp Every
             * @description The number of trials per grasp. Each insertion straightens the part in the hand.
             * @default 5
             */
            grasp_every: number;
            /**
             * By Hand
             * @description Pause for the operator to load each new grasp. Otherwise the simulator loads the parts.
             * @default false
             */
            by_hand: boolean;
            /**
             * Blinded
             * @description Hide each trial's policy until the campaign is revealed.
             * @default false
             */
            blinded: boolean;
            /**
             * Speed
             * @description A fraction of the guard's speed limits.
             * @default 1
             */
            speed: number;
            /**
             * Spread
             * @description The largest start offset from the socket, in metres along x and along y.
             * @default 0.1
             */
            spread: number;
            /**
             * Seed
             * @description Determines the start poses, and the simulated grasps and socket depths. Random if omitted.
             * @default null
             */
            seed: number | null;
        };
        /**
         * Span
         * @description A byte range of a binary message, counted from the start of its payload.
         */
        Span: {
            /** Offset */
            offset: number;
            /** Length */
            length: number;
        };
        /**
         * Watch
         * @description Sent by a viewer to select its view. No frames are sent before it, or after a null view.
         */
        Watch: {
            /**
             * Type
             * @constant
             */
            type: "watch";
            /** View */
            view: ("raw" | "policy") | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    read_status: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    stop_motion: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    clear_fault: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    change_control: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ControlRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Control"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_view_link: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ViewLink"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_policies: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": string[];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    select_policy: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["PolicyChoice"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    reset_scene: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Reset"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    apply_disturbance: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Disturbance"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    show_board: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Board"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_ground_truth: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Truth"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    open_annotation: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Annotation"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_annotation: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Annotation"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    discard_annotation: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_annotation_image: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    select_object: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Prompt"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Selection"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    select_socket: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Prompt"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Selection"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    accept_annotation: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    hold_jog: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                /** @description A unique id for each press of a key. */
                press: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Jog"];
            };
        };
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    release_jog: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                /** @description A unique id for each press of a key. */
                press: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    retract_part: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Attendance"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Moved"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    teach_start_pose: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    go_to_start: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Attendance"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Moved"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    move_hand: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Grip"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    load_part: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Load"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    enable_motion: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Enable"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Status"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_setup: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    measure_push: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                way: "up" | "back" | "left";
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    measure_drift: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    identify_finger_sensor: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                finger: "right" | "left" | "thumb";
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    measure_sensor_rolls: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    measure_hand_mounting: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    check_camera_pose: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    run_commissioning_step: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                step: "axes" | "rehearsal" | "approach";
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Attendance"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_board_pdf: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    set_square_size: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Square"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    capture_view: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    remove_all_views: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    capture_view_sequence: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Attendance"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    remove_view: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                number: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    save_camera_pose: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Setup"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_trials: {
        parameters: {
            query?: {
                part?: string | null;
                policy?: string | null;
                /** @description Matches the operator's verdict if there is one, and otherwise the automatic outcome. */
                outcome?: ("success" | "failure" | "stopped" | "fault") | null;
                campaign?: number | null;
                simulated?: boolean | null;
                since?: string | null;
                until?: string | null;
                /** @description A case-insensitive substring of the part's name, the reason, the tag or the note. */
                text?: string | null;
                /** @description List the trials in the bin instead. */
                binned?: boolean;
                limit?: number;
                before?: number | null;
                /** @description List the `limit` trials that directly follow this id, still newest first. */
                after?: number | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["TrialPage"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    start_trial: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["TrialRequest"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trial"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_names: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Names"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_trial: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trial"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    bin_trial: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trial"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    review_trial: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Review"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trial"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    restore_trial: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Trial"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    empty_bin: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_recording: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_timeline: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Timeline"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_frame: {
        parameters: {
            query?: {
                view?: "raw" | "policy";
            };
            header?: never;
            path: {
                id: number;
                index: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    rerun_trial: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RerunRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Rerun"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_campaigns: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Campaign"][];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    create_campaign: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Plan-Input"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Campaign"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_campaign_presets: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Plan-Output"][];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_campaign: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Campaign"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resume_campaign: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Attendance"] | null;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Campaign"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    pause_campaign: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Campaign"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    cancel_campaign: {
        parameters: {
            query?: never;
            header?: {
                /** @description From the socket's hello. A script sends none. */
                "Pegboard-Viewer"?: string | null;
            };
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Campaign"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    reveal_campaign: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Campaign"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_results: {
        parameters: {
            query?: {
                part?: string | null;
                policy?: string | null;
                /** @description Matches the operator's verdict if there is one, and otherwise the automatic outcome. */
                outcome?: ("success" | "failure" | "stopped" | "fault") | null;
                campaign?: number | null;
                simulated?: boolean | null;
                since?: string | null;
                until?: string | null;
                /** @description A case-insensitive substring of the part's name, the reason, the tag or the note. */
                text?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Results"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    export_results: {
        parameters: {
            query?: {
                part?: string | null;
                policy?: string | null;
                /** @description Matches the operator's verdict if there is one, and otherwise the automatic outcome. */
                outcome?: ("success" | "failure" | "stopped" | "fault") | null;
                campaign?: number | null;
                simulated?: boolean | null;
                since?: string | null;
                until?: string | null;
                /** @description A case-insensitive substring of the part's name, the reason, the tag or the note. */
                text?: string | null;
            };
            header?: never;
            path: {
                name: "trials.csv" | "results.csv" | "results.tex" | "report.html";
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    draft_from_mesh: {
        parameters: {
            query: {
                format: "stl" | "obj" | "ply" | "3mf";
                units: "mm" | "cm" | "m" | "in";
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Draft"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    draft_from_sizes: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Sizes"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Draft"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_parts: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StoredPart"][];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    add_part: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewPart"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["StoredPart"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_part: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    export_part_stl: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    export_socket_stl: {
        parameters: {
            query?: {
                depth_mm?: number;
            };
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_job_kinds: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["JobKinds"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_cell_settings: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CellSettings"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_jobs: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"][];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    submit_job: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["JobRequest"];
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    cancel_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    resume_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_job_curves: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Curve"][];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_job_log: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Log"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_job_clip: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    read_job_report: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                id: number;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    list_library: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PolicyEntry"][];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    import_policy: {
        parameters: {
            query: {
                name: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/octet-stream": string;
            };
        };
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["PolicyEntry"];
                };
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    delete_policy: {
        parameters: {
            query: {
                name: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            204: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
    export_policy: {
        parameters: {
            query: {
                name: string;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content?: never;
            };
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
        };
    };
}
