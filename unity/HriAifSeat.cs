// Plays one seat of a study, as the participant's page does. docs/seats.md says how to use it.
// The scene draws and senses; this keeps the time. Gaze goes through HriAifBridge.SendGaze.

using System;
using System.Collections;
using LSL;
using UnityEngine;

[RequireComponent(typeof(HriAifBridge))]
public class HriAifSeat : MonoBehaviour
{
    /// What to show. Its arrays are in ROS axes, which ToUnity converts.
    [Serializable]
    public class View
    {
        public string type = "";
        public int key = -1;
        public string screen = "";  // "message", "instructions", "check", "cross", "trial" or "question"
        public string text = "", category = "", object_id = "", handle = "";
        public bool has_partner, optional;
        public string[] options = { }, ends = { };
        public float left_m;
        public float[] direction = { }, gaze = { }, head = { }, hand = { };
        public double sent_s, onset_s, duration_s, until_s;
    }

    [Serializable]
    class Message
    {
        public string type, text = "";
        public int key;
        public double after_s;
        public float[] hand = { };
    }

    /// How long the display takes to show a drawn frame: measure it with a photodiode.
    public double displayLagSeconds;

    /// The working hand, from the fixation cross, for the other seat to draw. Set it in each frame.
    public Vector3? Hand { get; set; }

    /// Draw all of it but the object: its text and options, the cross, or the check's dot.
    public event Action<View> ViewChanged;
    /// Draw the view's object in this frame, in place of the cross.
    public event Action<View> ObjectAppeared;
    public event Action ObjectGone;
    /// The partner's gaze, in their own axes, and their hand. Each is null while it is unknown.
    public event Action<Vector3?, Vector3?> PartnerMoved;

    enum Showing { Over, Due, Drawn, Shown }

    const double PoseSeconds = 0.03;

    StreamOutlet outlet;
    HriAifBridge.Receiver views;
    readonly string[] text = new string[1];
    View view = new View();
    Showing showing;
    double due, onset, posed;

    public static Vector3? ToUnity(float[] ros)
    {
        return ros.Length == 3 ? new Vector3(-ros[1], ros[2], ros[0]) : (Vector3?)null;
    }

    /// The person has touched the object. It does nothing while there is none.
    public void Touch()
    {
        double after = Now - onset;
        if (showing != Showing.Shown || after < 0 || after > view.duration_s) return;
        Send(new Message { type = "touched", key = view.key, after_s = after }, Now);
        EndShowing();
    }

    /// The person has read the instructions, or answered: with an option, free text, or "" to skip.
    public void Reply(string answer = "")
    {
        Send(new Message { type = "reply", key = view.key, text = answer }, Now);
    }

    static double Now { get { return LSL.LSL.local_clock(); } }

    void OnEnable()
    {
        var bridge = GetComponent<HriAifBridge>();
        outlet = bridge.Offer("seat", "Markers", channel_format_t.cf_string, "json");
        views = new HriAifBridge.Receiver(bridge.bridgeName + "_" + bridge.senderName + "_view");
    }

    void Update()
    {
        views.Drain(inlet => inlet.pull_sample(text, 0), age => Take(JsonUtility.FromJson<View>(text[0]), age));
        double seen = Now + displayLagSeconds + Time.unscaledDeltaTime / 2;
        if (showing == Showing.Due && seen >= due)
        {
            showing = Showing.Drawn;
            ObjectAppeared?.Invoke(view);
            StartCoroutine(ReportWhenDrawn(view.key));
        }
        else if (showing == Showing.Shown && seen >= onset + view.duration_s) EndShowing();
        if (Now - posed < PoseSeconds) return;
        posed = Now;
        var pose = new Message { type = "pose" };
        if (Hand != null) pose.hand = new[] { Hand.Value.z, -Hand.Value.x, Hand.Value.y };
        Send(pose, posed);
    }

    void Take(View received, double age)
    {
        if (received.type == "partner")
        {
            PartnerMoved?.Invoke(ToUnity(received.gaze), ToUnity(received.hand));
            return;
        }
        bool isNew = received.key != view.key;
        if (isNew || received.object_id == "") EndShowing();
        bool hasChanged = isNew || received.screen != view.screen || received.text != view.text;
        view = received;
        if (hasChanged) ViewChanged?.Invoke(view);
        if (isNew && view.screen == "check") StartCoroutine(ReportWhenDrawn(view.key));
        if (isNew && view.object_id != "")
        {
            due = Now - age + view.onset_s - view.sent_s;
            showing = Showing.Due;
        }
    }

    IEnumerator ReportWhenDrawn(int key)
    {
        yield return new WaitForEndOfFrame();
        onset = Now + displayLagSeconds;
        if (showing == Showing.Drawn) showing = Showing.Shown;
        Send(new Message { type = "shown", key = key }, onset);
    }

    void EndShowing()
    {
        if (showing == Showing.Over) return;
        if (showing != Showing.Due) ObjectGone?.Invoke();
        showing = Showing.Over;
        Send(new Message { type = "hidden", key = view.key }, Now);
    }

    void Send(Message message, double stamp)
    {
        outlet.push_sample(new[] { JsonUtility.ToJson(message) }, stamp);
    }

    void OnDisable()
    {
        outlet?.Dispose();
        views?.Dispose();
    }
}
